"""Where a new event goes: into a calendar, or else to the person as a link or a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from urllib.parse import quote, urlencode

from recado_core.text.catalogue import plain
from recado_core.text.markdown import shorten
from recado_features.accounts import access, connection, providers
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import sources
from recado_features.calendar.calendar_servers import ConnectedCalendars
from recado_features.calendar.calendars import Calendar, CalendarSource, CalendarUser
from recado_features.calendar.event_changes import Fields
from recado_features.calendar.times import Span
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError

_LONGEST_LINK = 1500  # so that its message fits every chat app


@dataclass(frozen=True)
class Destination:
    source: CalendarSource
    user: CalendarUser
    calendar: Calendar


def _named(calendars: Sequence[Calendar], name: str) -> Calendar | None:
    named = [calendar for calendar in calendars if plain(calendar.name) == plain(name)]
    return max(named, key=lambda calendar: calendar.is_own, default=None)


def _default(calendars: Sequence[Calendar]) -> Calendar | None:
    """Choose the one that the server names, or the only one of their own, or the only one."""
    own = [calendar for calendar in calendars if calendar.is_own]
    choices = [calendar for calendar in own if calendar.is_default] or own or calendars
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
    places = []
    for source in await access.connected(ctx, ConnectionKind.CALENDAR):
        places += await places_in(ConnectedCalendars(source))
        if places and not name:
            break
    if not places and await _uses_google(ctx):
        return None
    places = places or await places_in(sources.kept_for_them(ctx))
    if name and shared:
        places += await places_in(shared[0])
    calendars = [place.calendar for place in places]
    if chosen := _named(calendars, name) if name else _default(calendars):
        return places[calendars.index(chosen)]
    names = [shorten(one.name, 40) for one in calendars if not one.is_households]
    names += ["household"] if shared else []
    raise ToolError(
        f"`calendar` must be one of: {', '.join(names)}. If they have not said which, ask."
    )


def is_the_households(ctx: ToolContext, name: str) -> bool:
    return plain(name) in ("household", plain(ctx.label("calendar_household_name")))


async def places_in(source: CalendarSource) -> list[Destination]:
    async with source.session() as session:
        user, calendars = await session.user(), await session.calendars()
    return [Destination(source, user, found) for found in calendars if found.writable]


async def _uses_google(ctx: ToolContext) -> bool:
    theirs = await connection.of(ctx.store, ctx.settings, ctx.asker.person)
    return any(one.google or providers.of(ctx.settings, one).google for one in theirs)


async def google_link(ctx: ToolContext, fields: Fields, span: Span, written: str) -> str | None:
    """Make the link that adds an event to Google Calendar, for someone who uses that."""
    if not await _uses_google(ctx):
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
