"""Listing events, and finding free time. Anyone can send an invitation, so events are untrusted."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from functools import partial
from typing import Annotated

from pydantic import Field

from recado_core.people import Role
from recado_core.process import clock
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark
from recado_features.accounts.access import for_the_model
from recado_features.calendar import agenda, sources
from recado_features.calendar.agenda import Agenda, CalendarEvent
from recado_features.calendar.times import Span
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, Effect, ToolError, tool

_LONGEST_DAYS, _LONGEST_RESULT = 1100, 20_000
_HOURS = (time(9), time(18))
_reader = partial(
    tool,
    Colour.GREEN,
    safe_to_repeat=True,
    marks=[Mark.PRIVATE, Mark.UNTRUSTED],
    role=Role.MEMBER,
    family="calendar",
    effect=Effect.READS,
)


async def _read(
    ctx: ToolContext, start: str, end: str, query: str = ""
) -> tuple[Span, Agenda, list[str]]:
    theirs = await sources.required(ctx)
    span = Span.of(start, end, ctx.asker.person.zone(ctx.settings))
    if span.length <= timedelta():
        raise ToolError("`end` is excluded, so it must be after `start`.")
    if span.length.days > _LONGEST_DAYS:
        raise ToolError("ask for at most three years at a time.")
    found = await agenda.between(ctx, theirs, span, query)
    notes = for_the_model(theirs, found.failed)
    if found.unreadable:
        notes.append(f"({found.unreadable} damaged events could not be read, and may fall then.)")
    return span, found, notes


@_reader()
async def list_events(ctx: ToolContext, start: str, end: str, query: str = "") -> str:
    """List or search events. Times are ISO dates or times in the person's zone. `end` is excluded."""
    _, found, notes = await _read(ctx, start, end, query)
    several = len({one.calendar for one in found.events}) > 1
    lines, room = [], _LONGEST_RESULT
    for place, one in enumerate(found.events):
        lines.append(_line(one, several, 600 if len(found.events) <= 10 else 80))
        if (room := room - len(lines[-1])) < 0 and (left := len(found.events) - place - 1):
            lines.append(f"({left} later ones are left out. Ask for fewer days.)")
            break
    nothing = "No events in what could be read." if notes else "No events."
    return "\n".join([*(lines or [nothing]), *notes])


def _line(one: CalendarEvent, with_calendar: bool, chars: int) -> str:
    found, answers = one.found, one.found["attendees"]
    people = (f"{a} ({answers[a]})" if answers.get(a) else a for a in one.others)
    facts = [
        f"[{one.id}] {one.span.for_the_model()}",
        shorten(one.title, 200),
        found["place"] and f"at {shorten(found['place'], 150)}",
        one.others
        and f"{'with' if one.is_own else 'invited by'} {shorten(', '.join(people), chars)}",
        not one.is_own and one.answer and f"their answer: {one.answer}",
        found["instance"] and "repeats",
        with_calendar and f"in {shorten(one.calendar.name, 40)}",
        found["notes"] and f"notes: {shorten(found['notes'], chars)}",
    ]
    return " · ".join(str(fact) for fact in facts if fact)


@_reader()
async def find_free_time(
    ctx: ToolContext,
    start: str,
    end: str,
    minutes: Annotated[int, Field(ge=5, le=1440)] = 30,
    earliest: time = _HOURS[0],
    latest: time = _HOURS[1],
) -> str:
    """List gaps of at least `minutes`, between `earliest` and `latest` of each day."""
    if latest != time() and latest.replace(tzinfo=None) <= earliest.replace(tzinfo=None):
        raise ToolError("`latest` must be after `earliest`.")
    span, found, notes = await _read(ctx, start, end)
    if not span.all_day and span.start.date() == span.end.date() and (earliest, latest) == _HOURS:
        earliest = latest = time()  # they named the hours in `start` and `end`
    gaps = (gap for day in _days(span, earliest, latest) for gap in _gaps(day, found))
    lines = [gap.for_the_model() for gap in gaps if gap.length >= timedelta(minutes=minutes)][:60]
    whole_days = [one for one in found.events if one.span.all_day and not one.declined][:20]
    notes += [
        f"(Not counted: {e.span.for_the_model()} · {shorten(e.title, 80)})" for e in whole_days
    ]
    return "\n".join([*(lines or ["There is no such gap."]), *notes])


def _days(span: Span, earliest: time, latest: time) -> Iterator[Span]:
    zone = span.start.tzinfo
    first = max(span.start, datetime.fromtimestamp(-(-clock.now() // 300) * 300, zone))
    for number in range((span.end.date() - first.date()).days + 1):
        day = first.date() + timedelta(number)
        closes = datetime.combine(day + timedelta(latest == time()), latest, zone)
        yield Span(max(datetime.combine(day, earliest, zone), first), min(closes, span.end))


def _gaps(day: Span, found: Agenda) -> Iterator[Span]:
    free_from = day.start
    for one in found.clashes(day):
        yield Span(free_from, one.span.start)
        free_from = max(free_from, one.span.end)
    yield Span(free_from, day.end)
