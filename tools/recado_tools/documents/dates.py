"""Dates as people and banks write them, in ISO 8601, which sorts and which SQLite's functions take."""

import datetime
import re

from recado_core.text import calendar_words
from recado_core.text.catalogue import plain

_CLOCK = re.compile(
    r"(?i)(?:,? |T)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d\d)?$"
)
_WEEKDAY = re.compile(r"^[^\W\d]{2,9}(?:-feira)?\.?,? (?=\d|[^\W\d]{3,12}\.? \d\d?\D)")
NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})\.?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_DAY_FIRST = re.compile(  # with room for the small words of some languages, and an ordinal's ending
    r"(?P<day>\d\d?)(?:[^\W\d]{0,2}\.?[ /-](?:[^\W\d]{2} )?|\.?)(?P<month>[^\W\d]{3,12})\.?,?"
    r"(?:[ /-](?:[^\W\d]{2,3} )?)?(?P<year>\d{4}|\d\d)(?: ?[^\W\d]\.)?"
)
_MONTH_FIRST = re.compile(
    r"(?P<month>[^\W\d]{3,12})\.?[ /-](?P<day>\d\d?)[^\W\d]{0,2},?[ /-](?P<year>\d{4}|\d\d)"
)
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[ /-](?P<month>[^\W\d]{3,12})\.?[ /-](?P<day>\d\d?)")
_DAY_ZERO, _DAY_NUMBERS = datetime.date(1899, 12, 30), range(20_000, 60_000)
_YEARS_AHEAD, _YEARS_BEYOND_DOUBT = 20, 30


def read(text: str, *, day_first: bool) -> str | None:
    """Read a date, with its time if it has one. Give None if the text is no date."""
    clock = _CLOCK.search(text)
    day = text[: clock.start()] if clock else text
    try:
        date = _day(day, day_first) or _day(_without_weekday(day), day_first)
        if date is None:
            return None
        return f"{date} {_time(clock)}" if clock else date.isoformat()
    except ValueError:  # there is no such day
        return None


def from_number(number: int) -> str | None:
    """Read a date that lost its format: Excel's count of days, or digits such as 20260314."""
    if number in _DAY_NUMBERS:
        return (_DAY_ZERO + datetime.timedelta(number)).isoformat()
    digits = re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", str(number))
    return read("-".join(digits.groups()), day_first=False) if digits else None


def has_guessed_century(text: str, date: str) -> bool:
    """Say whether a date has a year of two digits that may as well be in another century."""
    is_recent = -1 <= _this_year() - int(date[:4]) <= _YEARS_BEYOND_DOUBT
    return not is_recent and date[:4] not in text


def _without_weekday(text: str) -> str:
    lead = _WEEKDAY.match(text)
    name = plain(re.split(r"[-., ]", text)[0])
    is_weekday = lead and any(day.startswith(name) for day in calendar_words.weekdays())
    return text[lead.end() :] if lead and is_weekday else ""


def _day(text: str, day_first: bool) -> datetime.date | None:
    if numeric := NUMERIC.fullmatch(text):
        first, mark, second, third = numeric.groups()
        if len(first) == 4:
            return datetime.date(int(first), int(second), int(third))
        if len(third) == 4 or (len(third) == 2 and (mark == "/" or len(first + second) == 4)):
            day, month = (first, second) if day_first or mark == "." else (second, first)
            return datetime.date(_year(third), int(month), int(day))
        return None  # a version number, say
    if signed := _EAST_ASIAN.fullmatch(text):
        return datetime.date(*map(int, signed.groups()))
    named = (
        _DAY_FIRST.fullmatch(text) or _MONTH_FIRST.fullmatch(text) or _YEAR_FIRST.fullmatch(text)
    )
    if named and (month_number := calendar_words.months().get(plain(named["month"]))):
        return datetime.date(_year(named["year"]), month_number, int(named["day"]))
    return None


def _year(digits: str) -> int:
    latest = _this_year() + _YEARS_AHEAD
    return int(digits) if len(digits) == 4 else latest - (latest - int(digits)) % 100


def _this_year() -> int:
    return datetime.datetime.now(datetime.UTC).year


def _time(clock: re.Match[str]) -> str:
    hour, zone = int(clock["hour"]), clock["zone"] or ""
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    offset = f"{zone[:3]}:{zone[-2:]}" if zone[1:2].isdigit() else zone and "+00:00"
    return datetime.time(hour, int(clock["minute"]), int(clock["second"] or 0)).isoformat() + offset
