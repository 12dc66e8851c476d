"""Schedules in words. All of it is plain text."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from recado_core.schedules import kinds
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import dated, label

_A_SUNDAY = datetime(2023, 1, 1, tzinfo=UTC)
_DAYS = {"*": "daily", "1-5": "weekdays", "1,2,3,4,5": "weekdays", "0,6": "weekends"}


def title(schedule: Schedule, language: str) -> str:
    key = kinds.named(schedule.kind).title
    return label(key, language) if key else schedule.text


def day_name(number: int, language: str) -> str:
    """Sunday is 0 or 7."""
    return dated("pattern_weekday", language, _A_SUNDAY + timedelta(number))


def moment(at: float, zone: str, language: str) -> str:
    return (
        f"{dated('pattern_moment', language, datetime.fromtimestamp(at, ZoneInfo(zone)))} ({zone})"
    )


def rhythm(cron: str, language: str) -> str:
    if not (simple := re.fullmatch(r"(\d+) (\d+) \* \* (\*|1-5|\d(?:,\d)*)", cron)):
        return f"cron {cron}"
    time = f"{int(simple[2]):02}:{int(simple[1]):02}"
    if simple[3] in _DAYS:
        return label(f"rhythm_{_DAYS[simple[3]]}", language, time=time)
    days = ", ".join(day_name(int(day), language) for day in simple[3].split(","))
    return label("rhythm_days", language, days=days, time=time)


def when(schedule: Schedule, language: str) -> str:
    """How often it runs; and its next run, or why it is paused."""
    next_run = moment(schedule.next_at, schedule.zone, language)
    parts = [rhythm(schedule.cron, language) if schedule.cron else next_run]
    if schedule.paused:
        parts.append(label(f"paused_{schedule.paused}", language))
    elif schedule.cron:
        parts.append(label("schedule_next", language, moment=next_run))
    return " · ".join(parts)
