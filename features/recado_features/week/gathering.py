"""Gathering the week from calendars, reminders and lists. It calls no model."""

import asyncio
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import dated, label
from recado_core.text.markdown import shorten, visible
from recado_features.accounts.access import for_the_person
from recado_features.calendar import agenda, housemates, sources
from recado_features.calendar.data import Level
from recado_features.calendar.times import Span
from recado_features.lists.reach import Lists
from recado_features.schedules import REMINDER, claims
from recado_features.schedules.visible import Schedules
from recado_features.week import DayOfTheWeek, Week, WeekEntry

DAYS = 7
_MOST_A_DAY = 24
_MOST_RUNS = 2000  # of one reminder, which may come every few minutes


@dataclass(frozen=True)
class _Placed:
    day: date
    at: float  # all-day things come first, and what is due last
    entry: WeekEntry


async def of(scope: Scope) -> Week:
    zone, language = scope.asker.person.zone(scope.resources.settings), scope.origin.language
    start = datetime.combine(datetime.fromtimestamp(clock.now(), zone).date(), time(), zone)
    span = Span(start, start + timedelta(days=DAYS))
    (events, notes), duties, due = await asyncio.gather(
        _events(scope, span), _duties(scope, span, zone), _due(scope, span)
    )
    days = []
    for moment in (start + timedelta(days=number) for number in range(DAYS)):
        placed = [one for one in (*events, *duties, *due) if one.day == moment.date()]
        entries = [one.entry for one in sorted(placed, key=lambda one: one.at)]
        if more := len(entries[_MOST_A_DAY:]):
            entries[_MOST_A_DAY:] = [
                WeekEntry(icon="…", time="", what=label("week_more", language, count=more))
            ]
        days.append(
            DayOfTheWeek(title=dated("pattern_event_day", language, moment), entries=tuple(entries))
        )
    title = label("week_household" if scope.asker.home else "week_title", language)
    return Week(title=title, days=tuple(days), notes=tuple(notes))


def _words(text: str) -> str:
    return shorten(visible(text), 60)


async def _events(scope: Scope, span: Span) -> tuple[list[_Placed], list[str]]:
    home, language = scope.asker.home, scope.origin.language
    is_private = scope.origin.chat.private
    others = [
        one
        for one in (home.people if home else ())
        if not is_private or one.id != scope.origin.person
    ]
    found, glimpses = await asyncio.gather(
        agenda.between(scope, await sources.connected(scope), span),
        housemates.of_each(scope, others, span),
    )
    placed: list[_Placed] = []
    for event in (one for one in found.events if not one.declined):
        own = scope.asker.person.name if home and not event.calendar.is_households else ""
        placed += _each_day(event.span, span, event.title, ", ".join(event.for_names) or own)
    for glimpse in glimpses:
        for busy in glimpse.times:
            what = busy.title or label("week_busy", language)
            placed += _each_day(busy.span, span, what, glimpse.person.name)
    notes = [f"⚠️ {for_the_person(found.failed, language)}"] if found.failed else []
    notes += [label("week_damaged", language, count=found.unreadable)] if found.unreadable else []
    notes += [
        f"⚠️ {label('calendar_not_all_read', language, name=one.person.name)}"
        for one in glimpses
        if not one.is_whole
    ]
    if silent := [
        one.person.name for one in glimpses if one.level is Level.NONE and one.has_calendar
    ]:
        notes.append(label("week_not_shared", language, names=", ".join(silent)))
    return placed, notes


def _each_day(event: Span, week: Span, what: str, who: str) -> Iterator[_Placed]:
    """Place an event on every day that it touches."""
    for number in range(DAYS):
        day = Span(week.start + timedelta(days=number), week.start + timedelta(days=number + 1))
        begins = day.start <= event.start < day.end
        if not (begins or event.overlaps(day)):
            continue
        first = f"{event.start:%H:%M}" if begins else "…"
        last = f"{event.end:%H:%M}" if event.end <= day.end else "…"
        hours = (
            ""
            if event.all_day or first == last == "…"
            else f"{first}–{last}"
            if event.length
            else first
        )
        entry = WeekEntry(icon="📅", time=hours, what=_words(what), who=_words(who))
        yield _Placed(day.start.date(), event.start.timestamp() if hours else 0, entry)


async def _duties(scope: Scope, span: Span, zone: ZoneInfo) -> list[_Placed]:
    def placed(at: float, icon: str, what: str, who: str) -> _Placed:
        moment = datetime.fromtimestamp(at, zone)
        return _Placed(
            moment.date(),
            at,
            WeekEntry(icon=icon, time=f"{moment:%H:%M}", what=_words(what), who=_words(who)),
        )

    asked = await claims.within_reach(scope)
    nobody = label("week_no_one_yet", scope.origin.language)
    found = [
        placed(
            one.needed_at or max(one.at, clock.now()),
            "🙋",
            one.text,
            one.taker.name if one.taker else nobody,
        )
        for one in asked
        if one.needed_at or not one.taker
    ]
    of_claims = {claims.reminder_id(one) for one in asked}
    for reminder in await Schedules(scope).all():
        if reminder.kind == REMINDER.name and not reminder.paused and reminder.id not in of_claims:
            runs = [placed(at, "⏰", reminder.text, who) for at, who in _runs(reminder, span)]
            runs.sort(key=_day_and_person)
            for _, alike in itertools.groupby(runs, _day_and_person):
                found += _few(list(alike))
    return found


def _runs(reminder: Schedule, span: Span) -> Iterator[tuple[float, str]]:
    """Give each time of a reminder in a span, with whom it is for."""
    turns = (one.name for one in REMINDER.details(reminder).turns())
    times = itertools.chain([reminder.next_at], reminder.runs_after(reminder.next_at))
    for at in itertools.islice(times, _MOST_RUNS):
        if at >= span.end.timestamp():
            return
        yield at, next(turns, reminder.for_name)


def _day_and_person(run: _Placed) -> tuple[date, str]:
    return run.day, run.entry.who


def _few(runs: list[_Placed]) -> list[_Placed]:
    """Make one entry of a reminder that comes to one person many times a day."""
    if len(runs) <= 3:
        return runs
    first = runs[0].entry
    entry = first.but(time=f"{first.time}–{runs[-1].entry.time}", what=f"{first.what} ×{len(runs)}")
    return [_Placed(runs[0].day, runs[0].at, entry)]


async def _due(scope: Scope, span: Span) -> list[_Placed]:
    today, language = span.start.date(), scope.origin.language
    return [
        _Placed(
            max(item.due, today),
            span.end.timestamp(),
            WeekEntry(
                icon="📝",
                time=label("week_overdue" if item.due < today else "week_due", language),
                what=_words(item.text),
            ),
        )
        for held in await Lists(scope).all()
        for item in held.list.open
        if item.due
    ]
