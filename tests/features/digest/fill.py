from tests.stored.life import WORD


async def fill(life):
    await life.phone.asks(f"/digest topics {WORD}, chess", "is on")
