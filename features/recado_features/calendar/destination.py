"""Where a new event goes: into a calendar, or else to the person as a link or a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from urllib.parse import quote, urlencode

from recado_core.text.catalogue import plain
from recado_core.text.markdown import shorten
from recado_features.accounts import access, connection, providers
from recado_features.accounts.access import Failures
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import sources
from recado_features.calendar.calendar_servers import ConnectedCalendars
from recado_features.calendar.calendars import Calendar, CalendarSource, CalendarUser
from recado_features.calendar.event_changes import Fields
from recado_features.calendar.times import Span
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError

_GOOGLE = "Google"
_LONGEST_LINK = 1500  # so that its message fits every chat app


@dataclass(frozen=True)
class Destination:
    source: CalendarSource
    user: CalendarUser
    calendar: Calendar
    has_a_namesake: bool = False  # in another of their accounts

    @property
    def name(self) -> str:
        return self.full_name if self.has_a_namesake else shorten(self.calendar.name, 40)

    @property
    def full_name(self) -> str:
        return full_name(self.source, self.calendar)


def full_name(source: CalendarSource, calendar: Calendar) -> str:
    """Name a calendar with its account. Two accounts may be on one server, as at iCloud."""
    user = source.access.connection.user if isinstance(source, ConnectedCalendars) else ""
    account = f"{source.name}, {shorten(user, 60)}" if user not in source.name else source.name
    return f"{shorten(calendar.name, 40)} ({account})"


def _told_apart(places: Sequence[Destination]) -> list[Destination]:
    def has_a_namesake(place: Destination) -> bool:
        others = (one for one in places if one.source.id != place.source.id)
        return any(plain(one.calendar.name) == plain(place.calendar.name) for one in others)

    return [replace(place, has_a_namesake=has_a_namesake(place)) for place in places]


def _named(places: Sequence[Destination], name: str) -> Destination | None:
    """Find the one of that name. Within an account, their own goes before a shared one."""
    named = [
        place
        for place in places
        if plain(name) in map(plain, (place.calendar.name, place.name, place.full_name))
    ]
    if len({place.source.id for place in named}) > 1:
        return None
    return max(named, key=lambda place: place.calendar.is_own, default=None)


def _default(places: Sequence[Destination]) -> Destination | None:
    """Choose the one that the server names, or the only one of their own, or the only one."""
    own = [place for place in places if place.calendar.is_own]
    choices = [place for place in own if place.calendar.is_default] or own or places
    return choices[0] if len(choices) == 1 else None


async def choose(ctx: ToolContext, name: str = "") -> Destination | None:
    """Find the calendar of exactly that name, or else the person's own default. It never guesses.

    Someone who has none to write to gets one that Recado keeps. None if they use Google's, where a
    link adds an event.
    """
    shared = await sources.of_the_household(ctx)
    if is_the_households(ctx, name) or not ctx.origin.chat.private:
        if not shared:
            raise ToolError(
                "they have no household here, so no such calendar. /household starts one."
            )
        if not (writable := await places_in(shared[0])):
            raise ToolError.of("calendar_lent_gone")
        return writable[0]
    accounts = [*map(ConnectedCalendars, await access.connected(ctx, ConnectionKind.CALENDAR))]
    places, failed = await (access.from_each(accounts, places_in) if name else _first_of(accounts))
    if failed and not places:
        raise failed[0][1]
    by_a_link = await _only_reads_googles(ctx, places)
    if by_a_link and (not places or plain(name) == plain(_GOOGLE)):
        return None
    places = places or await places_in(sources.kept_for_them(ctx))
    places = _told_apart(places + (await places_in(shared[0]) if name and shared else []))
    chosen = _named(places, name) if name else _default(places)
    # An account that failed may have a calendar of the same name.
    if chosen and (not failed or plain(name) == plain(chosen.full_name)):
        return chosen
    own = [place for place in places if not place.calendar.is_households]
    names = [place.full_name if failed else place.name for place in own]
    names += [_GOOGLE] if by_a_link else []
    names += ["household"] if shared else []
    advice = f"`calendar` must be one of: {', '.join(names)}. If they have not said which, ask."
    raise ToolError(" ".join([advice, *access.for_the_model(accounts, failed)]))


async def _first_of(accounts: Sequence[CalendarSource]) -> tuple[list[Destination], Failures]:
    """List the calendars of the first account that can be written to, which has their default."""
    for account in accounts:
        if places := await places_in(account):
            return places, []
    return [], []


def is_the_households(ctx: ToolContext, name: str) -> bool:
    return plain(name) in ("household", plain(ctx.label("calendar_household_name")))


async def places_in(source: CalendarSource) -> list[Destination]:
    async with source.session() as session:
        user, calendars = await session.user(), await session.calendars()
    return [Destination(source, user, found) for found in calendars if found.writable]


async def _at_google(ctx: ToolContext) -> set[str]:
    """Give the ids of their connections to Google."""
    theirs = await connection.of(ctx.store, ctx.settings, ctx.asker.person)
    return {one.id for one in theirs if one.google or providers.of(ctx.settings, one).google}


async def _only_reads_googles(ctx: ToolContext, places: Sequence[Destination]) -> bool:
    at_google = await _at_google(ctx)
    return bool(at_google) and not any(place.source.id in at_google for place in places)


async def google_link(ctx: ToolContext, fields: Fields, span: Span, written: str) -> str | None:
    """Make the link that adds an event to Google Calendar, for someone who uses that."""
    if not await _at_google(ctx):
        return None
    dates = (
        f"{moment:%Y%m%d}" if span.all_day else f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        for moment in (span.start, span.end)
    )
    event = re.sub(r"\r\n[ \t]", "", written).partition("BEGIN:VEVENT")[2]
    query = {
        "action": "TEMPLATE",
        "text": fields["title"],
        "dates": "/".join(dates),
        "ctz": str(span.start.tzinfo),
        "location": fields.get("place"),
        "details": fields.get("notes"),
        "recur": "".join(re.findall(r"(?m)^RRULE:\S+", event)),
    }
    given = urlencode({name: value for name, value in query.items() if value}, quote_via=quote)
    link = f"{providers.google(ctx.settings).new_event}?{given}"
    return link if len(link) <= _LONGEST_LINK else None
