"""Schedules in words. All of it is plain text."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.schedules.schedule import Kind, Schedule
from recado_core.texts import label

ICONS = {Kind.REMINDER: "⏰", Kind.TASK: "🗓", Kind.DIGEST: "📰"}
_DAYS = {"*": "daily", "1-5": "weekdays", "1,2,3,4,5": "weekdays", "0,6": "weekends"}


def title(schedule: Schedule, language: str) -> str:
    return label("digest_name", language) if schedule.kind is Kind.DIGEST else schedule.text


def day_name(number: int, language: str) -> str:
    """Sunday is 0 or 7."""
    return label("day_names", language).split()[number % 7]


def moment(at: float, zone: str, language: str) -> str:
    local = datetime.fromtimestamp(at, ZoneInfo(zone))
    return f"{day_name(local.isoweekday(), language)} {local:%Y-%m-%d %H:%M} ({zone})"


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
