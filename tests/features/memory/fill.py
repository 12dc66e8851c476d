from tests.standins.model import call
from tests.stored.life import WORD
from tests.support.clean_calls import dictates


async def fill(life):
    dictates(life.model, {"text": f"Keeps a {WORD}"})
    life.model.will(call("remember", text=f"Keeps a {WORD}"))
    await life.phone.asks(f"I keep a {WORD}", "Noted")
