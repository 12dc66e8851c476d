"""What a household's people show each other of their own calendars. Nothing else leaves here."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field

from recado_core.identity import contacts, people
from recado_core.identity.access import Asker
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Chat, Origin
from recado_core.people import Role
from recado_core.process.resources import Resources
from recado_core.storage.collection import Scope
from recado_core.storage.store import Batch
from recado_features.calendar import agenda, data, sources
from recado_features.calendar.data import Level
from recado_features.calendar.times import Span


@dataclass(frozen=True)
class Busy:
    span: Span
    title: str | None  # None where they share only the time
    takes_time: bool


@dataclass(frozen=True)
class Glimpse:
    """One person's calendars, as their household may see them."""

    person: Person
    level: Level
    has_calendar: bool = False
    is_whole: bool = True  # all of them could be read
    times: list[Busy] = field(default_factory=list)


@dataclass(frozen=True)
class _AsThem:
    """A scope in which a person's own calendars open, as in their private chat."""

    resources: Resources
    batch: Batch
    origin: Origin
    asker: Asker


async def of_each(scope: Scope, some: Iterable[Person], span: Span) -> list[Glimpse]:
    return list(await asyncio.gather(*(_of(scope, person, span) for person in some)))


async def _of(scope: Scope, person: Person, span: Span) -> Glimpse:
    home, settings, store = scope.asker.home, scope.resources.settings, scope.batch.store
    is_housemate = home and any(person.id == one.id for one in home.people)
    level = (
        await data.level_of(store, person, home.audience) if home and is_housemate else Level.NONE
    )
    origin = await contacts.reach(store, settings, person) or Origin(
        account=person.accounts[0],
        person=person.id,
        audience=person.audience,
        chat=Chat(platform=person.accounts[0].partition(":")[0], id=""),
        name=person.name,
        language=scope.origin.language,
    )
    role = people.role_of(person, settings) or Role.MEMBER
    as_them = _AsThem(scope.resources, scope.batch, origin, Asker(person, role))
    every = await sources.own(as_them, patient=True)
    if level is Level.NONE:
        return Glimpse(person, level, has_calendar=bool(every))
    # Others' questions must not lock an account whose password is refused.
    usable = await sources.polled(as_them)
    found = await agenda.between(as_them, usable, span)
    lent = {one.url for one in await data.CHOSEN.of(store, home.audience)} if home else set()
    zone = scope.asker.person.zone(settings)
    times = [
        Busy(
            one.span.in_zone(zone),
            one.title if level is Level.DETAILS and not one.found["private"] else None,
            one.takes_time,
        )
        for one in found.events
        if not one.declined and one.calendar.url not in lent
    ]
    is_whole = len(usable) == len(every) and not (found.failed or found.unreadable)
    shown = [one for one in times if one.title or one.takes_time or one.span.all_day]
    return Glimpse(person, level, bool(every), is_whole, shown)


def gaps_in(glimpse: Glimpse) -> str | None:
    """Name the text that says why someone's time is not fully known."""
    if glimpse.level is Level.NONE:
        return "calendar_shares_nothing"
    if not glimpse.has_calendar:
        return "calendar_has_none"
    return None if glimpse.is_whole else "calendar_not_all_read"
