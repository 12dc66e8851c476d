"""Times, days and dates as people type them, in any of our languages."""

import contextlib
import functools
import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from recado_core.errors import BadSchedule
from recado_core.process import clock
from recado_core.text.catalogue import entry, languages, means, plain
from recado_core.text.catalogue import typed as words_for
from recado_core.text.markdown import shorten

_SETS_OF_DAYS = {"every_day": "sun-sat", "weekdays": "mon-fri", "weekends": "sat-sun"}


def _any_of(key: str) -> str:
    return "|".join(map(re.escape, sorted(words_for(key), key=len, reverse=True)))


def parse_time(given: str) -> time:
    """Read a time such as `7:30`, `07.30`, `7:30am`, `19h`, `19h30`, `7 pm`.

    Raises `BadSchedule`.
    """
    typed = plain(given)
    typed = "12" if means("noon", typed) else "0" if means("midnight", typed) else typed
    digits = r"(\d{1,2}?)(?: ?[:.h]? ?(\d\d)(?::00)?)?"
    form = rf"(?:(?:{_any_of('at')}) )?{digits} ?(?:([ap])\.? ?m\.?|(?:{_any_of('hours')})\.?)?"
    if found := re.fullmatch(form, typed):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute)
    raise BadSchedule.of("time_bad", given=shorten(given, 60))


def is_time_of_day(given: str) -> bool:
    try:
        parse_time(given)
    except BadSchedule:
        return False
    return True


def same_time_tomorrow(moment: float, zone: ZoneInfo) -> float:
    tomorrow = datetime.fromtimestamp(clock.now(), zone).date() + timedelta(1)
    return datetime.combine(tomorrow, datetime.fromtimestamp(moment, zone).time(), zone).timestamp()


@functools.cache
def _day_names() -> dict[str, int]:
    """A day may have several forms, with commas between them."""
    weeks = (entry("typed_days_from_sunday", language) for language in languages())
    return {
        plain(form): n for week in weeks for n, day in enumerate(week) for form in day.split(",")
    }


def _day(name: str) -> int | None:
    names, name = _day_names(), name.rstrip(".")
    begun = (n for form, n in names.items() if len(name) >= 3 and form.startswith(name))
    return names.get(name, next(begun, None))


def _unhyphenated(typed: str) -> str:
    """The hyphen of "sexta-feira" marks no range."""
    for name in sorted((name for name in _day_names() if "-" in name), key=len, reverse=True):
        typed = typed.replace(name, name.partition("-")[0])
    return typed


def parse_days(given: str) -> str:
    """Read `weekdays`, `mon-fri` or `tuesday and friday`, as cron's last field.

    Raises `BadSchedule`.
    """
    typed = _unhyphenated(re.sub(r" ?- ?", "-", plain(given)))
    for key, days_meant in _SETS_OF_DAYS.items():
        typed = re.sub(rf"\b(?:{_any_of(key)})\b", days_meant, typed)
    days: set[int] = set()
    for part in re.findall(r"[^\s,;]+", re.sub(f" (?:{_any_of('until')}) ", "-", typed)):
        if not means("between_days", part):
            first, last = _day(part.partition("-")[0]), _day(part.rpartition("-")[2])
            if first is None or last is None:
                raise BadSchedule.of("days_bad", given=shorten(given, 60))
            days |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    if not days:
        raise BadSchedule.of("days_bad", given=shorten(given, 60))
    return "*" if len(days) == 7 else ",".join(map(str, sorted(days)))


def parse_moment(given: str, now: datetime) -> datetime:
    """ISO 8601, or a time after an optional date, weekday or "tomorrow". It is in the zone of
    `now` unless it has an offset. Raises `BadSchedule`."""
    typed = _unhyphenated(plain(given))
    if re.match(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d", typed):
        with contextlib.suppress(ValueError):  # it may yet be 2027-01-05 07:30pm
            moment = datetime.fromisoformat(typed.upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    first, _, rest = re.sub(r"(?<=\d)t(?=\d)|, ?", " ", typed).partition(" ")
    try:
        if means("today", first) or means("tomorrow", first):
            days, typed = [now.date() + timedelta(means("tomorrow", first))], rest
        elif (weekday := _day(first)) is not None:
            ahead = (weekday - now.isoweekday()) % 7
            days, typed = [now.date() + timedelta(n) for n in (ahead, ahead + 7)], rest
        elif "-" in first:
            days, typed = [date.fromisoformat(first)], rest
        else:
            days = [now.date(), now.date() + timedelta(1)]
        moments = [datetime.combine(day, parse_time(typed), now.tzinfo) for day in days]
    except (ValueError, BadSchedule):
        raise BadSchedule.of("moment_bad", given=shorten(given, 60)) from None
    return next((m for m in moments if m.timestamp() > now.timestamp()), moments[-1])
