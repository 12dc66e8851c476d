from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    life.model.will(call("remember", text=f"Keeps a {WORD}"))
    await life.phone.asks(f"I keep a {WORD}", "Noted")
