"""What the calendar's tests ask, and how they read the answers."""

import re

from tests.standins.model import call, say

WEEKLY = "RRULE:FREQ=WEEKLY"


def listing(start, end, query=""):
    return call("list_events", start=f"2026-{start}", end=f"2026-{end}", query=query)


def shown(result):
    return re.findall(r"(?m)^\[.*?\] \w+ 2026-(.*? · [^·\n]*[^·\s])", result)


async def approved(model, phone, asking, card):
    """Have the model make a call that waits on a card, and approve it. Gives what is then shown."""
    model.will(asking, say("That is all."))
    asked = phone.says("go")
    await phone.approves(card)
    return (await phone.sees("That is all.", after=asked.id)).text
