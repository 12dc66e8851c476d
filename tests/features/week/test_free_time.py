"""Free time against brute force, for random households in many zones, around changes of the clock."""

import json
import random
from datetime import UTC, datetime, time, timedelta
from types import SimpleNamespace

import pytest

from recado_core.identity import people
from recado_core.identity.access import Asker
from recado_core.identity.households import Home, Household, Resident
from recado_core.mailbox.messages import Chat, Origin
from recado_core.people import Role
from recado_core.process import clock
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.transcript import Provenance
from recado_features.calendar import agenda, data
from recado_features.calendar.data import Level
from recado_features.calendar.tools import reading
from tests.support.calendar_server import event, ics

ZONES = [
    "Europe/Madrid",
    "America/Los_Angeles",
    "Australia/Lord_Howe",
    "Asia/Kathmandu",
    "America/Santiago",
    "UTC",
]
CHANGES = [
    "2027-03-13",
    "2027-03-27",
    "2027-04-03",
    "2027-09-04",
    "2027-10-02",
    "2027-10-30",
    "2027-11-06",
]
STEP = 15 * 60


def random_events(chance, zone, day, title):
    """Give events as iCalendar text, and the quarters of an hour that they take."""
    texts, taken = [], set()
    for number in range(chance.randrange(4)):
        start = day + timedelta(seconds=STEP * chance.randrange(-96, 3 * 96))
        end = start + timedelta(seconds=STEP * chance.randrange(1, 30))
        local = [one.astimezone(zone) for one in (start, end)]
        if any(one.replace(fold=1).utcoffset() != one.replace(fold=0).utcoffset() for one in local):
            continue  # a clock's time that comes twice names no moment
        is_free = chance.random() < 0.15
        times = (f"{one:%Y%m%dT%H%M}" for one in local)
        texts.append(
            event(
                f"{title}{number}", title, *times, *["TRANSP:TRANSPARENT"] * is_free, zone=zone.key
            )
        )
        taken |= (
            set() if is_free else set(range(int(start.timestamp()), int(end.timestamp()), STEP))
        )
    return texts, taken


def by_brute_force(taken, zone, day, earliest, latest):
    """List the free quarters of two days, by looking at each."""
    first = datetime.combine(day.date(), time(), zone).timestamp()
    moments = [
        (at, datetime.fromtimestamp(at, zone))
        for at in range(int(first) - 8 * STEP, int(first) + 220 * STEP, STEP)
    ]
    return [
        at
        for at, local in moments
        if 0 <= (local.date() - day.date()).days < 2
        and earliest <= local.time()
        and (latest == time() or local.time() < latest)
        and at not in taken
    ]


@pytest.fixture
async def resources(values, store):
    async with Resources(Settings(**values | {"allow": "*"})) as made:
        yield made


async def test_a_thousand_households(resources, monkeypatch):
    async def in_this_process(_, function, content, **options):
        return json.loads(json.dumps(function(content, **options)))

    found_gaps = []

    def noted(*arguments, gaps=reading.free_time.gaps):
        found_gaps[:] = gaps(*arguments)
        return found_gaps

    monkeypatch.setattr(agenda, "parse", in_this_process)
    monkeypatch.setattr(reading.free_time, "gaps", noted)
    monkeypatch.setattr(clock, "now", lambda: 0)
    store, settings = resources.store, resources.settings
    for seed in range(1000):
        chance, batch = random.Random(seed), store.batch()
        day = datetime.fromisoformat(chance.choice(CHANGES)).replace(tzinfo=UTC)
        family = [
            people.Person(
                id=f"p{seed}x{n}",
                accounts=[f"telegram:{seed}0{n}"],
                name=f"Person{n}",
                timezone=chance.choice(ZONES),
            )
            for n in range(chance.randrange(2, 5))
        ]
        household = Household(residents=[Resident(account=one.accounts[0]) for one in family])
        taken, hidden = set(), []
        for number, person in enumerate(family):
            level = chance.choice(list(Level))
            texts, busy = random_events(chance, person.zone(settings), day, f"secret{number}")
            taken |= busy if number == 0 or level is not Level.NONE else set()
            hidden += [f"secret{number}"] if number and level is not Level.DETAILS else []
            sharing = data.CalendarSharing(household=household.id, level=level)
            batch.add("HSET", data.SHARING.key(person.audience), data.ONLY, sharing.dump())
            kept = data.KeptEvent(
                content=ics(*texts), first_day="2000", last_day=None, untrusted=False
            )
            batch.add("HSET", data.EVENTS.key(person.audience), kept.id, kept.dump())
        await batch.commit()
        me, zone = family[0], family[0].zone(settings)
        origin = Origin(
            account=me.accounts[0],
            person=me.id,
            audience=me.audience,
            chat=Chat(platform="telegram", id="1"),
            name=me.name,
            language="en",
        )
        asker = Asker(me, Role.MEMBER, Home(household, tuple(family)))
        ctx = SimpleNamespace(
            resources=resources,
            settings=settings,
            batch=batch,
            origin=origin,
            asker=asker,
            learned=Provenance(),
        )
        days = {
            "start": f"{day:%Y-%m-%d}",
            "end": f"{day + timedelta(days=2):%Y-%m-%d}",
            "people": ["everyone"],
        }
        earliest, latest = chance.choice([(time(), time()), (time(8), time(20)), (time(5), time())])
        shown = await reading.find_free_time.function(
            ctx, **days, minutes=15, earliest=earliest, latest=latest
        )
        shown += await reading.list_events.function(ctx, **days) if seed % 4 == 0 else ""
        free = [
            at
            for gap in found_gaps
            for at in range(int(gap.start.timestamp()), int(gap.end.timestamp()), STEP)
        ]
        assert free == by_brute_force(taken, zone, day, earliest, latest), seed
        assert not any(title in shown for title in hidden), seed
