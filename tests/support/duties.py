"""Two people of a household with a chore that insists and then tells, whatever is being killed."""

import asyncio
from collections import Counter

from recado_core.schedules import stored
from recado_features.schedules import log
from tests.standins.model import call, say
from tests.support.phone import Phone
from tests.support.waiting import until

USERS = (4101, 4102)
SETTINGS = {"insist_min_seconds": 1}
_NAMES = [f"User{user}" for user in USERS]


def script(request):
    """One of the model's `asides`."""
    match request.said.split() if request.tools else ():
        case ["chore", name]:
            more = {"insist_seconds": 2, "escalate_to": _NAMES[0], "person": _NAMES[1]}
            asked = call("set_reminder", text=name, in_seconds=1, **more)
        case _:
            return None
    return say("Saved.") if request.messages[-1]["role"] == "tool" else asked


class Duties:
    def __init__(self, telegram, patience):
        self.parent, self.child = (Phone(telegram, user) for user in USERS)
        self.patience, self.rounds = patience, 0

    async def move_in(self):
        await self.child.asks("/start", "Recado")
        await self.parent.asks(f"/household add {_NAMES[1]}", "I have sent")
        self.child.presses(await self.child.sees_card("invites you"), "Join")
        await self.parent.sees("joined")

    async def live(self, is_over):
        """Each chore is left until its setter is told, and then done."""
        while not is_over():
            self.rounds += 1
            self.parent.says(f"chore duty-{self.rounds}.")
            await self._sees(self.parent, "has not pressed Done")
            self.child.presses(await self._sees(self.child, "A reminder from"), "Done")
            await self._sees(self.parent, "pressed Done:")
            await asyncio.sleep(1)

    async def _sees(self, phone, words):
        name = f"duty-{self.rounds}."

        def shown():
            return next((m for m in phone.messages if words in m.text and name in m.text), None)

        return await until(shown, lambda: (words, name, phone.texts), self.patience)

    async def check(self, store):
        """Returns the messages that a phone shows for a second time."""
        went_out = await log.of(store, [self.child.account])
        names = [f"duty-{number}." for number in range(1, self.rounds + 1)]
        assert Counter(one.reminder.text for one in went_out) == Counter(names)
        assert all(one.done_at and one.told_others and one.times > 3 for one in went_out)
        assert not [one for one in await stored.everything(store) if one.text in names]
        again = []
        for name in names:
            for words in ("has not pressed Done", "pressed Done:"):
                told = [m for m in self.parent.messages if words in m.text and name in m.text]
                again += told[:-1]
        return again
