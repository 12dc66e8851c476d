from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    await life.uses(call("edit_list", name="shopping", add=[f"{WORD} food", "milk"]))
