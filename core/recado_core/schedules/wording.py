"""Schedules in words. All of it is plain text."""

import re
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from recado_core.process import clock
from recado_core.schedules import kinds
from recado_core.schedules.recurrence import day_of
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import dated, entry, label

_DAYS = {"*": "daily", "1-5": "weekdays", "1,2,3,4,5": "weekdays", "0,6": "weekends"}
_SIMPLE = re.compile(r"(\d+) (\d+) \* \* (\*|1-5|\d(?:,\d)*)")
_MONTHLY = re.compile(r"(\d+) (\d+) (\d+) \* \*")
_NEAR = {-1: "day_yesterday", 0: "day_today", 1: "day_tomorrow"}
_UNITS = ((86_400, "days"), (3600, "hours"), (60, "minutes"), (1, "seconds"))


def title(schedule: Schedule, language: str) -> str:
    key = kinds.named(schedule.kind).title
    return label(key, language) if key else schedule.text


def particulars(schedule: Schedule, language: str) -> list[str]:
    """Whom it is for, what it looks at, and whether it may stay silent."""
    lines = [label("schedule_for", language, name=schedule.for_name)] if schedule.for_name else []
    lines += kinds.details_of(schedule).addresses if schedule.text else ()
    lines += kinds.details_of(schedule).particulars(language)
    return lines + ([label("schedule_quiet", language)] if schedule.quiet else [])


def day_name(number: int, language: str) -> str:
    """Name a weekday as in a weekly rhythm, where a language may decline it. Sunday is 0 or 7."""
    return str(entry("rhythm_day_names", language)[number % 7])


def moment(at: float, zone: str, language: str) -> str:
    return (
        f"{dated('pattern_moment', language, datetime.fromtimestamp(at, ZoneInfo(zone)))} ({zone})"
    )


def day(wanted: date, today: date, language: str) -> str:
    """Today, tomorrow or Fri 6 Nov."""
    if near := _NEAR.get((wanted - today).days):
        return label(near, language)
    pattern = "pattern_near_day" if abs((wanted - today).days) < 300 else "pattern_far_day"
    return dated(pattern, language, datetime.combine(wanted, time()))


def soon(at: float, zone: str, language: str) -> str:
    """A moment as one would say it: tomorrow at 09:00."""
    local = datetime.fromtimestamp(at, ZoneInfo(zone))
    named = day(local.date(), day_of(clock.now(), zone), language)
    return label("day_and_time", language, day=named, time=f"{local:%H:%M}")


def rhythm(cron: str, language: str) -> str:
    if monthly := _MONTHLY.fullmatch(cron):
        at = f"{int(monthly[2]):02}:{int(monthly[1]):02}"
        words = label("rhythm_monthly", language, day=int(monthly[3]), time=at)
        return label("rhythm_or_last", language, rhythm=words) if int(monthly[3]) > 28 else words
    if not (simple := _SIMPLE.fullmatch(cron)):
        return _described(cron, language)
    at = f"{int(simple[2]):02}:{int(simple[1]):02}"
    if simple[3] in _DAYS:
        return label(f"rhythm_{_DAYS[simple[3]]}", language, time=at)
    days = ", ".join(day_name(int(number), language) for number in simple[3].split(","))
    return label("rhythm_days", language, days=days, time=at)


def _described(cron: str, language: str) -> str:
    from cron_descriptor import ExpressionDescriptor, FormatError, Options

    options = Options(use_24hour_time_format=True, locale_code=label("cron_locale", language))
    try:
        words: str = ExpressionDescriptor(cron, options).get_description()
    except FormatError:  # cronsim reads a few forms that it does not
        return label("rhythm_other", language)
    return words[:1].lower() + words[1:]


def interval(seconds: float, language: str) -> str:
    size, unit = next((pair for pair in _UNITS if seconds % pair[0] == 0), _UNITS[-1])
    return label(f"every_{unit}", language, count=f"{seconds / size:g}")


def how_often(schedule: Schedule, language: str) -> str:
    """Word the rhythm of a schedule that repeats."""
    pace, cron = schedule.pace, schedule.cron or ""
    if schedule.woken:
        return label("rhythm_woken", language)
    words = interval(pace.seconds, language) if pace.seconds else rhythm(cron, language)
    if pace.step > 1:
        if (simple := _SIMPLE.fullmatch(cron)) and simple[3] == "*":
            words = label("rhythm_at", language, time=f"{int(simple[2]):02}:{int(simple[1]):02}")
        key = (
            "every_other_weeks" if (pace.step, pace.unit) == (2, "weeks") else f"every_{pace.unit}"
        )
        words = f"{label(key, language, count=pace.step)}, {words}"
    if pace.last:
        last = day(pace.last, day_of(clock.now(), schedule.zone), language)
        words = label("rhythm_until", language, rhythm=words, day=last)
    return words


def when(schedule: Schedule, language: str) -> str:
    """How often it runs; and its next run with the full date and zone, or why it is paused."""
    next_run = moment(schedule.next_at, schedule.zone, language)
    parts = [how_often(schedule, language) if schedule.repeats else next_run]
    if schedule.paused:
        parts.append(label(f"paused_{schedule.paused}", language))
    elif schedule.repeats and not schedule.woken:
        parts.append(label("schedule_next", language, moment=next_run))
    return " · ".join(parts)


def plainly(schedule: Schedule, language: str, dates: int = 1) -> str:
    """The same as a sentence, for a phone: Every 6 hours. Next: today at 18:00"""
    coming = [soon(at, schedule.zone, language) for at in schedule.upcoming(dates)]
    words = how_often(schedule, language) if schedule.repeats else coming[0]
    words = words[:1].upper() + words[1:]
    if schedule.paused:
        return f"{words} · {label(f'paused_{schedule.paused}', language)}"
    if not (schedule.repeats and coming):
        return words
    return label("schedule_coming", language, rhythm=words, moments=" · ".join(coming))
