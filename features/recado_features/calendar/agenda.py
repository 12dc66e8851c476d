"""The events of all of a person's calendars, as one list."""

import asyncio
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from recado_core.errors import Unreadable
from recado_core.process.recent import Recent
from recado_core.process.resources import Resources
from recado_core.storage.collection import Scope
from recado_features.accounts.access import Failures, connected, from_each
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import whom
from recado_features.calendar.calendars import Calendar, CalendarSource, CalendarUser, Stored
from recado_features.calendar.times import Span
from recado_tools.formats import events
from recado_tools.formats.events import Expanded, Occurrence
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError

_MARGIN = timedelta(days=1)  # a server does not know in which zone the reader's days begin
_MOVED_BY = timedelta(days=60)
_ID = re.compile(r"\[?(\d{8})-[0-9a-f]{8}\]?")


@dataclass(frozen=True)
class CalendarEvent:
    source: CalendarSource
    calendar: Calendar
    stored: Stored
    found: Occurrence
    span: Span
    own: frozenset[str]  # the person's addresses
    for_names: tuple[str, ...] = ()  # in a household's calendar, if it is not for all
    is_for_others: bool = False

    @property
    def id(self) -> str:
        """Name the event as it was seen, so that the id lapses when someone changes that."""
        seen = f"{self.calendar.url} {self.found['version']}"
        return f"{self.span.start:%Y%m%d}-{hashlib.sha256(seen.encode()).hexdigest()[:8]}"

    @property
    def title(self) -> str:
        return self.found["title"] or "—"

    @property
    def answer(self) -> str:
        """Give the person's own answer, such as `declined`, if they are among its guests."""
        return next(
            (given for name, given in self.found["attendees"].items() if name in self.own), ""
        )

    @property
    def declined(self) -> bool:
        return self.answer == "declined"

    @property
    def takes_time(self) -> bool:
        """A birthday or a holiday leaves the day's hours open."""
        return self.takes_someones_time and not self.is_for_others

    @property
    def takes_someones_time(self) -> bool:
        return not (self.span.all_day or self.found["free"] or self.declined)

    @property
    def others(self) -> list[str]:
        everyone = (self.found["organizer"], *self.found["others"])
        return [one for one in dict.fromkeys(everyone) if one and one not in self.own]

    @property
    def is_own(self) -> bool:
        return self.found["organizer"] in ("", *self.own)


@dataclass
class Agenda:
    events: list[CalendarEvent] = field(default_factory=list)
    failed: Failures = field(default_factory=list)
    unreadable: int = 0

    def clashes(self, span: Span) -> list[CalendarEvent]:
        return [one for one in self.events if one.takes_time and one.span.overlaps(span)]


async def between(
    scope: Scope, sources: Sequence[CalendarSource], span: Span, query: str = ""
) -> Agenda:
    resources, agenda, home = scope.resources, Agenda(), scope.asker.home
    names = whom.names_by_key(home) if home else {}
    zone = scope.asker.person.zone(resources.settings)
    mailboxes = [one.connection.name for one in await connected(scope, ConnectionKind.MAIL)]
    options: dict[str, Any] = {
        "start": span.start.isoformat(),
        "end": span.end.isoformat(),
        "zone": zone.key,
    }

    async def read(source: CalendarSource) -> list[CalendarEvent]:
        user, fetched = await _fetch(source, span, agenda.failed)
        if not fetched:
            return []
        contents = [stored.content for _, stored in fetched]
        expanded = await _expanded(
            resources, contents, words=events.searchable(query).split(), **options
        )
        agenda.unreadable += expanded["unreadable"]
        own = user.aliases | {address.lower() for address in mailboxes}
        return [
            for_whom(CalendarEvent(source, *fetched[one["source"]], one, span_of(one, zone), own))
            for one in expanded["occurrences"]
        ]

    def for_whom(event: CalendarEvent) -> CalendarEvent:
        if not (keys := event.found["people"]) or not event.calendar.is_households:
            return event
        return replace(
            event,
            for_names=tuple(names[key] for key in keys if key in names),
            is_for_others={*keys}.isdisjoint(scope.asker.person.accounts),
        )

    found, failed = await from_each(sources, read)
    agenda.failed += failed
    # A feed may hold what a server has too. The one that can be changed is kept.
    found.sort(key=lambda one: (one.calendar.writable, one.calendar.is_households))
    once = {(one.found["uid"], one.title, one.found["start"]): one for one in found}
    agenda.events = sorted(
        once.values(), key=lambda e: (e.span.start.timestamp(), e.span.length, e.title)
    )
    return agenda


class _Expansions(Recent):
    """The occurrences in some documents, by a hash of those and of what was asked."""

    seconds = 3600


async def _expanded(resources: Resources, contents: list[bytes], **options: Any) -> Expanded:
    def as_json() -> bytes:
        return json.dumps([one.decode("utf-8-sig", "replace") for one in contents]).encode()

    known = resources.get(_Expansions)
    key = hashlib.sha256(b"\0".join([json.dumps(options).encode(), *contents])).digest()
    expanded: Expanded | None = known.get(key)
    if expanded is None:
        try:
            documents = await asyncio.to_thread(as_json)
            expanded = known[key] = await parse(resources, events.expand, documents, **options)
        except Unreadable as error:
            raise ToolError(f"{error}. Ask for fewer days.") from None
    return expanded


async def _fetch(
    source: CalendarSource, span: Span, failed: Failures
) -> tuple[CalendarUser, list[tuple[Calendar, Stored]]]:
    """Fetch from each calendar of a source. One that fails is noted, and spoils no other."""
    async with source.session() as session:
        user, calendars = await session.user(), await session.calendars()

        async def read(calendar: Calendar) -> list[tuple[Calendar, Stored]]:
            found = await session.between(calendar, span.start - _MARGIN, span.end + _MARGIN)
            return [(calendar, stored) for stored in found]

        fetched, broken = await from_each(calendars, read)
        if broken and len(broken) == len(calendars):
            raise broken[0][1]
    failed += broken
    return user, fetched


def span_of(one: Occurrence, zone: ZoneInfo) -> Span:
    start, end = (
        events.instant(datetime.fromisoformat(one[name]), zone) for name in ("start", "end")
    )
    return Span(start, end, all_day="T" not in one["start"])


async def by_id(scope: Scope, sources: Sequence[CalendarSource], event_id: str) -> CalendarEvent:
    if not (parts := _ID.fullmatch(event_id.strip())):
        raise ToolError("no event has that id. Use one from list_events.")
    zone = scope.asker.person.zone(scope.resources.settings)
    agenda = await between(scope, sources, Span.of_an_event(parts[1], parts[1], zone))
    if found := [one for one in agenda.events if one.id == event_id.strip("[] ")]:
        return found[0]
    if agenda.failed:
        raise agenda.failed[0][1]
    raise ToolError(
        "that event has been changed or removed since, so nothing was done. List it again."
    )


async def copy_of(
    scope: Scope, sources: Sequence[CalendarSource], mailed: Occurrence, span: Span
) -> CalendarEvent | None:
    """Find the calendars' copy of an event that came by mail. It may have been moved a little.

    Anyone can mail an event with another's id, so its organiser must be the same too.
    """
    around = Span(span.start - _MOVED_BY, span.end + _MOVED_BY)
    agenda = await between(scope, sources, around)
    if any(source in sources for source, _ in agenda.failed):
        raise agenda.failed[0][1]
    same = [
        event
        for event in agenda.events
        if all(event.found[name] == mailed[name] for name in ("uid", "organizer"))
    ]

    def distance(event: CalendarEvent) -> tuple[bool, bool, timedelta]:
        is_other = event.found["instance"] != mailed["instance"]
        return not event.calendar.writable, is_other, abs(event.span.start - span.start)

    return min(same, key=distance, default=None)
