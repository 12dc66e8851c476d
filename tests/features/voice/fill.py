from recado_features.voice import CHOICES


async def fill(life):
    await life.phone.asks("/voice on", "voice note")
    assert await CHOICES.of(life.recado.store, (await life.origin()).audience)
