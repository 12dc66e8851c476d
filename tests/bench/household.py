"""What 2,000 shared notes add to a reply, and /week for six people with 5,000 events each.

python -m tests.bench.household
"""

import asyncio
import random
import statistics
from datetime import UTC, datetime, timedelta

from recado_core.identity import households, people
from recado_core.identity.households import Household, Resident
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_features.calendar import data
from recado_memory import shelves
from recado_memory.memory import Memory, MemoryKind
from recado_memory.recall import NOTES_CHARS
from tests.bench.staging import staged
from tests.standins.web import Site
from tests.support.calendar_server import event, ics
from tests.support.phone import Phone

PEOPLE, NOTES, EVENTS, ROUNDS = range(1, 9), 2000, 5000, 6
THINGS = [
    "boiler",
    "wifi",
    "garage",
    "bicycle",
    "dentist",
    "school",
    "garden",
    "fridge",
    "passport",
    "piano",
]


async def replies(stage):
    """The median of six questions from each person, after two that warm their index."""
    seconds = []
    for number in range(ROUNDS + 2):
        for user in PEOPLE:
            taken = await stage.exchange(user, f"where is the {THINGS[number]} key {user}?")
            seconds += [taken] if number >= 2 else []
            await asyncio.sleep(0.3)
    return 1000 * statistics.median(seconds)


async def share_notes(store):
    household, chance = (
        Household(residents=[Resident(account=f"telegram:{n}") for n in PEOPLE]),
        random.Random(1),
    )
    households.save(batch := store.batch(), household)
    notes = [
        Memory(
            shelf=household.id,
            account=f"telegram:{number % 8 + 1}",
            kind=MemoryKind.NOTE,
            speaker=f"User{number % 8 + 1}",
            text=f"The {chance.choice(THINGS)} number {number} is kept by the {chance.choice(THINGS)}",
        )
        for number in range(NOTES)
    ]
    shelves.put(batch, notes)
    await batch.commit()
    return household


def events(user):
    """Five a day, up to two months from now, and one in a hundred is weekly."""
    first = datetime.now(UTC).replace(hour=8, minute=0) - timedelta(EVENTS // 5 - 60)
    for number in range(EVENTS):
        start = first + timedelta(number // 5, hours=2 * (number % 5))
        times = (f"{one:%Y%m%dT%H%M}" for one in (start, start + timedelta(hours=1)))
        weekly = ["RRULE:FREQ=WEEKLY"] * (number % 100 == 0)
        yield event(f"{user}-{number}", f"Event {number}", *times, *weekly)


async def week(stage, store, site, household):
    for user in PEOPLE[:6]:
        feed = site.page(f"/{user}.ics", ics(*events(user)), "text/calendar")
        await Phone(stage.telegram, user).asks(f"/connect {feed}", "is connected")
        person = await people.by_account(store, f"telegram:{user}")
        sharing = data.CalendarSharing(household=household.id, level="details")
        await store.redis.hset(data.SHARING.key(person.audience), data.ONLY, sharing.dump())
    seconds, phone = [], Phone(stage.telegram, 1)
    for _ in range(ROUNDS):
        asked = phone.says("/week")
        seconds.append((await phone.sees("week", after=asked.id)).sent_at - asked.sent_at)
        await asyncio.sleep(4)
    print(f"/week: first {seconds[0]:.2f} s, then median {statistics.median(seconds[1:]):.2f} s")


async def main():
    async with Site() as site, staged(fetch_allow=site.endpoint) as stage:
        await stage.warm()
        store = Store(Settings(home=stage.installation.values["home"]).store_url)
        alone = await replies(stage)
        household = await share_notes(store)
        await asyncio.sleep(60)  # for their vectors
        together = await replies(stage)
        briefing = stage.model.last.text("user").rpartition("Your notes:\n")[2]
        chars = sum(len(line) + 1 for line in briefing.split("\n") if line.startswith("- ["))
        print(f"A reply: {alone:.0f} ms alone, {together:.0f} ms with {NOTES} shared notes")
        print(f"Notes in its prompt: {chars} characters of {NOTES_CHARS}")
        await week(stage, store, site, household)
        await store.close()


if __name__ == "__main__":
    asyncio.run(main())
