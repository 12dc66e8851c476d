"""What a cron line cannot say: every 14 days, every other Friday, every 90 minutes, until June."""

import itertools
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from recado_core.errors import BadSchedule
from recado_core.schedules import cron
from recado_core.storage.records import Value
from recado_core.text.markdown import shorten

Unit = Literal["days", "weeks", "months"]
_EVERY = re.compile(r"(?:every )?(\d{1,4}|other)? ?(minute|min|hour|day|week|month|year)s?")
_SECONDS = {"minute": 60, "min": 60, "hour": 3600}
_UNITS: dict[str, tuple[Unit, int]] = {
    "day": ("days", 1),
    "week": ("weeks", 1),
    "month": ("months", 1),
    "year": ("months", 12),
}
_NTH_WEEK = {"1-7": 1, "8-14": 2, "15-21": 3, "22-28": 4}
_LONGEST_STEP = {"days": 3660, "weeks": 520, "months": 120}
_MOST_MISSES = 200  # then the line and the step are taken never to meet


class Pace(Value):
    """Either `seconds` between runs, or a cron line's runs in every `step`th day, week or month."""

    seconds: float = 0
    step: int = 1
    unit: Unit = "days"
    first: date | None = None  # steps are counted from it
    last: date | None = None


def midnight(day: date, zone: str) -> float:
    return datetime.combine(day, time(), ZoneInfo(zone)).timestamp()


def day_of(moment: float, zone: str) -> date:
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).date()


def runs(line: str | None, pace: Pace, zone: str, after: float, since: float) -> Iterator[float]:
    """Give the times of a rule's runs.

    `since` is one of its runs, with which an interval keeps in step.
    """
    if line:
        found = _stepped(line, pace, zone, after)
    else:
        passed = max(int((after - since) // pace.seconds) + 1, 0)
        found = (since + n * pace.seconds for n in itertools.count(passed))
    return itertools.takewhile(lambda at: not pace.last or day_of(at, zone) <= pace.last, found)


def _stepped(line: str, pace: Pace, zone: str, after: float) -> Iterator[float]:
    if pace.first:
        after = max(after, midnight(pace.first, zone) - 1)
    misses = 0
    while misses < _MOST_MISSES and (at := next(cron.runs(line, zone, after), None)):
        if (resumes := _end_of_gap(day_of(at, zone), pace)) is None:
            yield at
            after, misses = at, 0
        else:
            after, misses = midnight(resumes, zone) - 1, misses + 1


def _end_of_gap(day: date, pace: Pace) -> date | None:
    """Give the first day after the gap that `day` is in, or None if it is in a period that counts."""
    first = pace.first or day
    if pace.unit == "months":
        ahead = ((first.year - day.year) * 12 + first.month - day.month) % pace.step
        return day + relativedelta(months=ahead, day=1) if ahead else None
    length = 7 if pace.unit == "weeks" else 1
    if pace.unit == "weeks":
        first -= timedelta(first.weekday())
    into = (day - first).days % (length * pace.step)
    return day + timedelta(length * pace.step - into) if into >= length else None


def parse_day(given: str) -> date:
    """Read a date. Raises `BadSchedule`."""
    try:
        day = datetime.fromisoformat(given.strip()).date()
    except ValueError:
        raise BadSchedule.of("day_bad", given=shorten(given, 60)) from None
    if not 1970 < day.year < 3000:
        raise BadSchedule.of("day_bad", given=shorten(given, 60))
    return day


def parse(line: str, every: str) -> tuple[str | None, Pace]:
    """Read the rule of a new schedule. Stored lines never come this way. Raises `BadSchedule`."""
    parsed = cron.parse_cron(line) if line.strip() else None
    if parsed:
        parsed, every = _as_meant(parsed, every)
    if not every.strip():
        return parsed, Pace()
    found = _EVERY.fullmatch(" ".join(every.lower().split()))
    if not found or not (count := 2 if found[1] == "other" else int(found[1] or 1)):
        raise BadSchedule.of("every_bad", given=shorten(every, 60))
    if (found[2] in _SECONDS) == bool(parsed):
        raise BadSchedule.of("every_and_cron")
    if parsed is None:
        return None, Pace(seconds=count * _SECONDS[found[2]])
    unit, size = _UNITS[found[2]]
    if count * size > _LONGEST_STEP[unit]:
        raise BadSchedule.of("every_bad", given=shorten(every, 60))
    if unit != "days" and parsed.split()[2::2] == ["*", "*"]:
        raise BadSchedule.of("every_which_day")
    if unit == "days" and count % 7 == 0 and parsed.split()[4] != "*":
        unit, count = "weeks", count // 7  # "Mondays and Fridays, every 14 days"
    return parsed, Pace(step=count * size, unit=unit)


def _as_meant(line: str, every: str) -> tuple[str, str]:
    """Models write two lines for what cron does not mean by them.

    `1-7 * MON` would run on those seven days and on every Monday too, and `*/14 * *` on the 1st,
    15th and 29th of each month.
    """
    minute, hour, day, month, weekday = line.split()
    if day in _NTH_WEEK and re.fullmatch(r"\d|[a-zA-Z]{3}", weekday):
        return f"{minute} {hour} * {month} {weekday}#{_NTH_WEEK[day]}", every
    if (step := re.fullmatch(r"\*/(\d+)", day)) and month == weekday == "*":
        return f"{minute} {hour} * * *", every or f"{step[1]} days"
    return line, every
