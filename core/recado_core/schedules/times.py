"""Times, days and dates as people type them, in English and Spanish."""

import contextlib
import re
import unicodedata
from datetime import date, datetime, time, timedelta

from recado_core.markdown import shorten
from recado_core.schedules.errors import BadSchedule

_TIME = re.compile(
    r"(?:at |a las? )?(\d{1,2}?)(?: ?[:.h]? ?(\d\d)(?::00)?)? ?(?:([ap])\.? ?m\.?|h(?:rs?|s|oras)?\.?)?"
)
_NAMED_TIMES = {"noon": "12", "mediodia": "12", "midnight": "0", "medianoche": "0"}
_DAYS_AHEAD = {"today": 0, "hoy": 0, "tomorrow": 1, "manana": 1}
# In cron's order, from Sunday.
_DAY_NAMES = (
    ("sundays", "domingos"),
    ("mondays", "lunes"),
    ("tuesdays", "martes"),
    ("wednesdays", "miercoles"),
    ("thursdays", "jueves"),
    ("fridays", "viernes"),
    ("saturdays", "sabados"),
)
_SETS_OF_DAYS = {
    r"every ?day|daily|all|todos(?: los dias)?|(?:a )?diario": "sun-sat",
    r"weekdays?|workdays?|(?:dias )?laborables|entre semana": "mon-fri",
    r"weekends?|fin(?:es)? de semana": "sat-sun",
}


def plain(given: str) -> str:
    """In lower case, with no accents and single spaces."""
    letters = unicodedata.normalize("NFKD", given[:200].replace("–", "-"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).lower().split())


def parse_time(given: str) -> time:
    """`7:30`, `07.30`, `7:30am`, `19h`, `19h30`, `7 pm`. Raises `BadSchedule`."""
    typed = plain(given)
    if found := _TIME.fullmatch(_NAMED_TIMES.get(typed, typed)):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute)
    raise BadSchedule("time_bad", given=shorten(given, 60))


def _day(name: str) -> int | None:
    days = (n for n, names in enumerate(_DAY_NAMES) if any(x.startswith(name) for x in names))
    return next(days, None) if len(name) >= 3 else None


def parse_days(given: str) -> str:
    """`weekdays`, `mon-fri` or `lunes y jueves`, as cron's last field. Raises `BadSchedule`."""
    typed = re.sub(r" ?- ?| to ", "-", plain(given))
    for pattern, days_meant in _SETS_OF_DAYS.items():
        typed = re.sub(rf"\b(?:{pattern})\b", days_meant, typed)
    days: set[int] = set()
    for part in re.findall(r"[^\s,;]+", typed.replace(" a ", "-")):
        if part not in ("and", "y", "on", "de", "los", "every"):
            first, last = _day(part.partition("-")[0]), _day(part.rpartition("-")[2])
            if first is None or last is None:
                raise BadSchedule("days_bad", given=shorten(given, 60))
            days |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    if not days:
        raise BadSchedule("days_bad", given=shorten(given, 60))
    return "*" if len(days) == 7 else ",".join(map(str, sorted(days)))


def parse_moment(given: str, now: datetime) -> datetime:
    """ISO 8601, or a time after an optional date, weekday or "tomorrow". It is in the zone of
    `now` unless it has an offset. Raises `BadSchedule`."""
    typed = plain(given)
    if re.match(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d", typed):
        with contextlib.suppress(ValueError):  # it may yet be 2027-01-05 07:30pm
            moment = datetime.fromisoformat(typed.upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    first, _, rest = re.sub(r"(?<=\d)t(?=\d)|, ?", " ", typed).partition(" ")
    try:
        if first in _DAYS_AHEAD:
            days, typed = [now.date() + timedelta(_DAYS_AHEAD[first])], rest
        elif (weekday := _day(first)) is not None:
            ahead = (weekday - now.isoweekday()) % 7
            days, typed = [now.date() + timedelta(n) for n in (ahead, ahead + 7)], rest
        elif "-" in first:
            days, typed = [date.fromisoformat(first)], rest
        else:
            days = [now.date(), now.date() + timedelta(1)]
        moments = [datetime.combine(day, parse_time(typed), now.tzinfo) for day in days]
    except (ValueError, BadSchedule):
        raise BadSchedule("moment_bad", given=shorten(given, 60)) from None
    return next((m for m in moments if m.timestamp() > now.timestamp()), moments[-1])
