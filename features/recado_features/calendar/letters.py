"""Checking a date against the sentence of a letter that it was taken from."""

import functools
import re
from datetime import date

from recado_core.text import calendar_words, spotting
from recado_core.text.catalogue import FALLBACK
from recado_tools.formats.events import searchable

_NUMERIC_DATE = re.compile(r"\d+/\d+|\d+[.-]\d+[.-]")
_WORDS_BETWEEN = 3  # as in "Monday, the 12th" or "Monday, March 12"


def tokens(text: str) -> list[str]:
    """Split into words and numbers, without case, accents, or hyphens at a line's end."""
    return re.findall(r"\d+|[^\W\d_]+", searchable(re.sub(r"(?<=[^\W\d])-\n\s*", "", text)))


def holds(source: str, quote: str) -> bool:
    wanted = " ".join(tokens(quote))
    readings = (source, source.replace("-\n", "- "))  # a hyphen there may be the word's own
    return bool(wanted) and any(f" {wanted} " in f" {' '.join(tokens(one))} " for one in readings)


def doubt(quote: str, first: date, last: date, *, letter: str = "") -> str | None:
    """Say how a date contradicts its sentence, or give None. `letter` tells the language."""
    among = (*spotting.likeliest(f"{quote} {letter}"), FALLBACK)
    words, months = tokens(quote), calendar_words.months(among)
    numbers = {int(word) for word in words if word.isdecimal() and len(word) < 3}
    names_a_date = _NUMERIC_DATE.search(quote) or (numbers and not months.keys().isdisjoint(words))
    if names_a_date and first.day not in numbers:
        return f"its sentence has no day {first.day}"
    for day in dict.fromkeys([first, last]):
        if (beside := _weekdays_beside(words, day.day, among)) and day.weekday() not in beside:
            return f"its sentence names another weekday, but {day:%Y-%m-%d} is a {day:%A}"
    anywhere = {_weekday(word, among, short=False) for word in words} - {None}
    for other in _days_of_months(words, among) - {first.day, last.day}:
        anywhere -= _weekdays_beside(words, other, among)  # those are another date's
    has_own = _weekdays_beside(words, first.day, among)
    if anywhere and not has_own and anywhere.isdisjoint({first.weekday(), last.weekday()}):
        return f"its sentence names another weekday, but {first:%Y-%m-%d} is a {first:%A}"
    return None


def _days_of_months(words: list[str], among: tuple[str, ...]) -> set[int]:
    """Find the numbers that stand by a month's name, as in "14 de enero" or "March 12"."""
    months = calendar_words.months(among).keys()
    return {
        int(word)
        for place, word in enumerate(words)
        if word.isdecimal()
        and len(word) < 3
        and not months.isdisjoint(words[max(place - 1, 0) : place + 3])
    }


def _weekdays_beside(words: list[str], day: int, among: tuple[str, ...]) -> set[int]:
    """Find the weekdays that stand just before a day's number."""
    found = set()
    for place, word in enumerate(words):
        if word.isdecimal() and len(word) < 3 and int(word) == day:
            for distance, earlier in enumerate(
                reversed(words[max(place - _WORDS_BETWEEN, 0) : place])
            ):
                if earlier.isdecimal():
                    break
                is_month = earlier in calendar_words.months(among)
                if (
                    weekday := _weekday(earlier, among, short=distance < 2 and not is_month)
                ) is not None:
                    found.add(weekday)
                    break
    return found


def _weekday(word: str, among: tuple[str, ...], *, short: bool) -> int | None:
    for name, number in calendar_words.weekdays(among).items():
        is_declined = not name.isascii() and word[:-1] == name[:-1]  # "в среду"
        if word == name or is_declined:
            return number
    return _abbreviated(among).get(word) if short else None


@functools.cache
def _abbreviated(among: tuple[str, ...]) -> dict[str, int]:
    from babel.dates import get_day_names

    return {
        tokens(name)[0]: number
        for language in reversed(among)
        for number, name in get_day_names("abbreviated", locale=language).items()
    }
