"""Listing events, and finding free time. Anyone can send an invitation, so events are untrusted."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import partial
from typing import Annotated

from pydantic import Field

from recado_core.people import Role
from recado_core.process import clock
from recado_core.text.catalogue import label, means, plain
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_features.accounts.access import for_the_model
from recado_features.calendar import agenda, destination, free_time, housemates, sources, whom
from recado_features.calendar.agenda import Agenda, CalendarEvent
from recado_features.calendar.calendars import Calendar
from recado_features.calendar.housemates import Glimpse
from recado_features.calendar.times import Span
from recado_tools.context import ToolContext
from recado_tools.formats import events
from recado_tools.tool import Colour, Effect, ToolError, tool

_LONGEST_DAYS, _LONGEST_RESULT, _MOST_SHARED, _MOST_GAPS = 1100, 20_000, 100, 60
_UNTRUSTED = Provenance(marks=frozenset([Mark.UNTRUSTED]))
_HOURS = (time(9), time(18))
_reader = partial(
    tool,
    Colour.GREEN,
    safe_to_repeat=True,
    marks=[Mark.PRIVATE],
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
    if found.failed or not all(one.stored.is_trusted for one in found.events):
        ctx.learned |= _UNTRUSTED
    notes = for_the_model(theirs, found.failed)
    if not ctx.origin.chat.private:
        notes.append(
            "(In this group, a person's own calendar counts only as far as they share it.)"
        )
    if found.unreadable:
        notes.append(f"({found.unreadable} damaged events could not be read, and may fall then.)")
    return span, found, notes


@_reader()
async def list_events(
    ctx: ToolContext, start: str, end: str, query: str = "", people: Sequence[str] = ()
) -> str:
    """List or search events, the household's too. Times are ISO dates or times in the person's
    zone. `end` is excluded. `people` adds what those housemates share of their own calendars."""
    span, found, notes = await _read(ctx, start, end, query)
    glimpses, _, unknown = await _others(ctx, people, span)
    notes = [*_shared_lines(ctx, glimpses, query), *unknown, *notes]
    names = _calendar_names(found.events)
    lines, room = [], _LONGEST_RESULT
    for place, one in enumerate(found.events):
        lines.append(_line(one, names.get(one.calendar), 600 if len(found.events) <= 10 else 80))
        if (room := room - len(lines[-1])) < 0 and (left := len(found.events) - place - 1):
            lines.append(f"({left} later ones are left out. Ask for fewer days.)")
            break
    nothing = (
        "No events in what could be read." if found.failed or found.unreadable else "No events."
    )
    return "\n".join([*(lines or [nothing]), *notes])


async def _others(
    ctx: ToolContext, people: Sequence[str], span: Span
) -> tuple[list[Glimpse], set[str], list[str]]:
    """Give what some people share, their keys in the household's calendar, and what is unknown."""
    # In a group the asker's own calendars open only as far as they share them.
    meant = {} if ctx.origin.chat.private else {ctx.origin.person: ctx.asker.person}
    keys, unknown = set(), []
    for given in people:
        found = whom.called(ctx, given)
        meant |= {person.id: person for _, person in found if person}
        keys |= {
            key for one, person in found for key in (person.accounts if person else [one.name])
        }
        if not (found or means("myself", given) or plain(given) == plain(ctx.origin.name)):
            unknown.append(f"({given} is not of their household, and shares nothing. Say so.)")
    others = [
        one for one in meant.values() if one.id != ctx.origin.person or not ctx.origin.chat.private
    ]
    glimpses = await housemates.of_each(ctx, others, span)
    for one in glimpses:
        if key := housemates.gaps_in(one):
            unknown.append(f"({label(key, 'en', name=one.person.name)} Say so.)")
    return glimpses, keys, unknown


def _shared_lines(ctx: ToolContext, glimpses: list[Glimpse], query: str) -> list[str]:
    lines, wanted = [], events.searchable(query).split()
    for name, busy in [(one.person.name, busy) for one in glimpses for busy in one.times]:
        # A search must not tell what a hidden title holds.
        if all(word in events.searchable(busy.title or "") for word in wanted):
            lines.append(
                f"{name}: {busy.span.for_the_model()} · {shorten(busy.title or 'busy', 200)}"
            )
            ctx.learned |= _UNTRUSTED if busy.title else Provenance()
    left_out = (
        [f"({len(lines) - _MOST_SHARED} later ones are left out.)"] if lines[_MOST_SHARED:] else []
    )
    return lines[:_MOST_SHARED] + left_out


def _calendar_names(listed: Sequence[CalendarEvent]) -> dict[Calendar, str]:
    """Name the calendars that need it, with the account where two have one name."""
    held = {one.calendar: one.source for one in listed}
    counts = Counter(calendar.name for calendar in held)
    return {
        calendar: shorten(calendar.name, 40)
        if counts[calendar.name] == 1
        else destination.full_name(source, calendar)
        for calendar, source in held.items()
        if len(held) > 1 or calendar.is_households
    }


def _line(one: CalendarEvent, calendar: str | None, chars: int) -> str:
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
        one.for_names and f"for {', '.join(one.for_names)}",
        calendar and f"in {calendar}",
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
    people: Sequence[str] = (),
) -> str:
    """List gaps of at least `minutes`, between `earliest` and `latest` of each day, in which the
    person is free, and `people` of their household too."""
    earliest, latest = earliest.replace(tzinfo=None), latest.replace(tzinfo=None)
    if latest != time() and latest <= earliest:
        raise ToolError("`latest` must be after `earliest`.")
    span, found, notes = await _read(ctx, start, end)
    if not span.all_day and span.start.date() == span.end.date() and (earliest, latest) == _HOURS:
        earliest = latest = time()  # they named the hours in `start` and `end`
    glimpses, keys, unknown = await _others(ctx, people, span)
    busy = [one.span for one in found.events if one.takes_time]
    busy += [e.span for e in found.events if e.takes_someones_time and keys & {*e.found["people"]}]
    busy += [one.span for glimpse in glimpses for one in glimpse.times if one.takes_time]
    soonest = datetime.fromtimestamp(-(-clock.now() // 300) * 300, span.start.tzinfo)
    coming = Span(max(span.start, soonest, key=datetime.timestamp), span.end)
    gaps = free_time.gaps(coming, busy, earliest, latest)
    lines = [gap.for_the_model() for gap in gaps if gap.length >= timedelta(minutes=minutes)]
    if lines[_MOST_GAPS:]:
        lines[_MOST_GAPS:] = ["(There are later ones.)"]
    whole_days = [
        (e.span, shorten(e.title, 80)) for e in found.events if e.span.all_day and not e.declined
    ]
    whole_days += [
        (one.span, f"an entry of {glimpse.person.name}'s")
        for glimpse in glimpses
        for one in glimpse.times
        if one.span.all_day
    ]
    notes += [f"(Not counted: {days.for_the_model()} · {what})" for days, what in whole_days[:20]]
    return "\n".join([*(lines or ["There is no such gap."]), *unknown, *notes])
