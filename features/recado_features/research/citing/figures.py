"""The figures and dates in a text, in a form that does not depend on how they are written."""

import functools
import re
import unicodedata
from decimal import Decimal

from recado_core.text import calendar_words, spotting
from recado_core.text.catalogue import FALLBACK, entry, plain

_NUMBER = re.compile(
    r"(?:(?<![\w%°).])-)?"
    r"(?:\d{1,3}(?P<group>[ .,'’])\d{3}(?:(?P=group)\d{3})*(?!\d)(?:(?!(?P=group))[.,]\d+)?"
    r"|\d+(?:[.,]\d+)?)"
)
_ISO_DATE = re.compile(r"\b(\d{4})[-年](\d\d?)[-月](\d\d?)")
_DOTTED_DATE = re.compile(r"\b(\d\d?)\.(\d\d?)\.(\d{4})\b")
_HOUR = r"\b(1[0-2]|0?[1-9])([:.][0-5]\d)?"
_TWELVE_HOURS = re.compile(rf"(?i)(?:{_HOUR} ?(?:[-–]|to) ?)?{_HOUR} ?([ap])\.?m\b\.?")
_WORD = re.compile(r"[^\W\d_]+")


@functools.cache
def _named(among: tuple[str, ...]) -> dict[str, str]:
    """Numbers, sizes and currencies that are written as words or signs."""
    pairs = (one.partition("=") for code in among[::-1] for one in entry("figure_words", code))
    return {plain(word): meaning for word, _, meaning in pairs}


def _value(written: str, group: str | None) -> str:
    if group and written.lstrip("-")[0] != "0":
        written = written.replace(group, "")
    digits = written.replace(",", ".")
    return f"{Decimal(digits).normalize():f}" if re.fullmatch(r"-?\d+(\.\d+)?", digits) else digits


def _on_a_24_hour_clock(times: re.Match[str]) -> str:
    """Rewrite "9 pm" as 21:00, and "7 to 9 pm" as 19:00 21:00."""
    start, start_minutes, end, end_minutes, half = times.groups()
    noon = 12 if half.lower() == "p" else 0
    written = f"{int(end) % 12 + noon}:{(end_minutes or ':00')[1:]}"
    if start:
        same_half = int(start) % 12 <= int(end) % 12
        hour = int(start) % 12 + (noon if same_half else 12 - noon)
        written = f"{hour}:{(start_minutes or ':00')[1:]} {written}"
    return written


def of(text: str) -> dict[str, str]:
    """Find each figure's meaning, and the way that it was written."""
    text = re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text)).replace("−", "-")
    text = text.replace("٫", ".").replace("٬", ",")
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    text = _TWELVE_HOURS.sub(_on_a_24_hour_clock, text)
    text = re.sub(r"(?<=\d)(?::00\b|h00\b|\.00(?= ?(?:Uhr|h)\b))", "", text)  # 9:00 is 9
    found: dict[str, str] = {}
    for date in (*_ISO_DATE.finditer(text), *_DOTTED_DATE.finditer(text)):
        found |= {f"month {int(date[2])}": date[0], str(int(date[1])): date[0]}
        found[str(int(date[3]))] = date[0]
    text = _DOTTED_DATE.sub(" ", _ISO_DATE.sub(" ", text))
    found |= {_value(one[0], one["group"]): one[0] for one in _NUMBER.finditer(text)}
    # "Out" is a month only in Portuguese, and a German "Billion" is a trillion.
    among = (*spotting.likeliest(text), FALLBACK)
    for word in re.finditer(rf"{_WORD.pattern}|[$€£¥₹₽%]", text):
        if meaning := _meaning(word, text, among):
            found[meaning] = word[0]
    return found


def _meaning(word: re.Match[str], text: str, among: tuple[str, ...]) -> str | None:
    name = plain(word[0])
    before, after = text[max(word.start() - 8, 0) : word.start()], text[word.end() : word.end() + 8]
    by_a_number = re.search(r"\d\S* (\w\w )?$", before) or re.match(r"\.? (\w\w )?\d", after)
    if month := calendar_words.months(among).get(name):
        # "May" and "march" are other words too.
        is_a_name = word[0].istitle() and bool(re.search(r"\w $", before))
        return f"month {month}" if is_a_name or (by_a_number and _is_dated(before, after)) else None
    if name in calendar_words.weekdays(among):
        return f"weekday {calendar_words.weekdays(among)[name]}"
    return _named(among).get(name)


def _is_dated(before: str, after: str) -> bool:
    return bool(re.search(r"(?<!\d)\d\d?\D*$", before) or re.match(r"\.? (\w\w )?\d", after))


def missing(claim: str, quotes: str) -> list[str]:
    """List the claim's figures that no quote has, as the claim writes them."""
    given = of(quotes) | of(re.sub(r"(?i)(?<=\d) ?[ap]\.?m\b", "", quotes))  # "9" fits "9 pm"
    # A page may name its currency once, above all its prices. It must only not name another.
    has_currency = any(meaning.startswith("currency") for meaning in given)
    return list(
        dict.fromkeys(
            written
            for meaning, written in of(claim).items()
            if meaning not in given and (has_currency or not meaning.startswith("currency"))
        )
    )
