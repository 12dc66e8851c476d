from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    """An event in a calendar that Recado keeps."""
    times = {"start": "2036-03-09T10:00", "end": "2036-03-09T11:00"}
    await life.uses(call("create_event", title=f"Groom the {WORD}", **times))
