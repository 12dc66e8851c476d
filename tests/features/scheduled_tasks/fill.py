from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    await life.uses(call("add_trigger", prompt=f"say that the {WORD} is at the door"))
