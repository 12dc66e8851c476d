"""Two members who keep a list, write to each other and watch a page, whatever is being killed."""

import asyncio
import re
from collections import Counter

from recado_core.identity import people
from recado_features.household.letters import RECEIVED
from recado_features.lists.data import LISTS
from tests.standins.model import call, say
from tests.support import clean_calls
from tests.support.phone import Phone
from tests.support.waiting import until

USERS = (4001, 4002)
SETTINGS = {"watch_min_seconds": 1, "watch_daily_calls": 10_000}


def script(request):
    """One of the model's `asides`."""
    if "end_watch" in request.tools:
        return say(re.search(r"\+ (price-\d+)", request.text("user"))[1] + " is the news.")
    if clean_calls.is_dictation(request):
        return clean_calls.copy_out(request)
    match request.said.split() if request.tools else ():
        case ["add", item, "to", "shopping"]:
            asked = call("edit_list", name="shopping", add=[item])
        case ["share", "shopping", "with", person]:
            asked = call("share_list", name="shopping", person=person)
        case ["tell", person, note]:
            asked = call("tell", person=person, text=note)
        case ["watch", url]:
            asked = call("watch", url=url, condition="any change", every_seconds=2)
        case _:
            return None
    return say("Done.") if request.messages[-1]["role"] == "tool" else asked


class Household:
    def __init__(self, telegram, site, patience):
        self.one, self.other = (Phone(telegram, user) for user in USERS)
        self.site, self.patience = site, patience
        self.rounds = 0

    async def move_in(self):
        await self.other.asks("/start", "Recado")
        await self.one.asks("add bread to shopping", "Added")
        await self.one.asks(f"share shopping with User{self.other.user}", "I have asked")
        self.other.presses(await self.other.sees_card("wants to send"), "Accept")
        await self.other.sees("shared the list")
        await self.one.asks(f"watch {self.site.page('/', 'no price', 'text/plain')}", "Done.")

    async def live(self, is_over):
        """In each round both add to the list at once, while the page changes; then one writes."""
        while not is_over() and self.rounds < 25:  # the door's limit is 30 an hour
            self.rounds = n = self.rounds + 1
            self.site.page("/", f"price-{n}", "text/plain")
            for phone in (self.one, self.other):
                phone.says(f"add item-{phone.user}-{n} to shopping")
            for phone in (self.one, self.other):
                await self._sees(phone, f"Added: item-{phone.user}-{n}")
            self.one.says(f"tell User{self.other.user} note-{n}")
            await self._sees(self.other, f"note-{n}")
            await self._sees(self.one, f"price-{n} is the news")
            await asyncio.sleep(1)

    async def _sees(self, phone, text):
        await until(lambda: text in str(phone.texts), lambda: (text, phone.texts), self.patience)

    async def check(self, store):
        """Returns the messages that a phone shows for a second time."""
        one, other = [await people.by_account(store, p.account) for p in (self.one, self.other)]
        rounds = range(1, self.rounds + 1)
        [shopping] = await LISTS.of(store, one.audience)
        items = ["bread", *(f"item-{user}-{n}" for user in USERS for n in rounds)]
        assert Counter(entry.text for entry in shopping.entries) == Counter(items)
        letters = await RECEIVED.of(store, other.audience)
        assert [letter.text for letter in letters] == [f"note-{n}" for n in rounds]
        again = []
        for phone in (self.one, self.other):
            first = {}
            for message in phone.messages:
                about = re.search(r"(?:item-\d+|note|price)-\d+", message.text)
                if about and first.setdefault(about[0], message) is not message:
                    again.append(first[about[0]])
        return again
