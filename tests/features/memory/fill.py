from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    await life.uses(call("remember", text=f"Keeps a {WORD}"), saying=f"I keep a {WORD}")
