from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    await life.uses(call("set_reminder", text=f"feed the {WORD}", in_seconds=86_400))
    await life.uses(call("set_reminder", text=f"pet the {WORD}", in_seconds=0.1))
    await life.phone.sees(f"⏰ pet the {WORD}")
    await life.uses(call("add_trigger", prompt=f"say that the {WORD} is at the door"))
