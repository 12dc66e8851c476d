"""Numbers and dates as people write them. What could be read two ways gets a note."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from recado_core.text import calendar_words
from recado_core.text.catalogue import means, plain
from recado_tools.documents.workbooks import Cell

_MISSING = frozenset(("", "-", "–", "—", "na", "n/a", "#n/a", "n/d", "null", "none", "nan"))
_UNIT = re.compile(r"(?:US|R|MX)?[$€£¥₹%]|\b(?:USD|EUR|GBP|CHF|MXN)\b")
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_WORD_FIRST = re.compile(r"[^\W\d][a-z]")
_ALREADY_BARE = re.compile(r"-?[0-9.,]+")
_WITHOUT_GROUPS = {
    ".": str.maketrans("", "", ", '’"),
    ",": str.maketrans(",", ".", ". '’"),
}
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})"
        rf"(?:[{decimal}]\d+)?|[{decimal}]\d+)(?:[eE][+-]?\d{{1,2}})?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}
_DATE = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{4}|\d{1,2})(?:[ T](\d\d?:\d\d(?::\d\d)?))?")
_DAY_FIRST = re.compile(  # with room for the small words of some languages, and an ordinal's ending
    r"(?P<day>\d\d?)[^\W\d]{0,2}\.?[ /-](?:[^\W\d]{2} )?(?P<month>[^\W\d]{3,12})\.?,?[ /-]"
    r"(?:[^\W\d]{2,3} )?(?P<year>\d{4}|\d\d)(?: [^\W\d]\.)?"
)
_MONTH_FIRST = re.compile(
    r"(?P<month>[^\W\d]{3,12})\.? (?P<day>\d\d?)[^\W\d]{0,2},? (?P<year>\d{4})"
)
_DEBIT_OR_CREDIT = re.compile(r"(?i)(.*\d) ?(?:(DR|DB)|CR)\.?")
_AMOUNT_OR_DATE = re.compile(r"\D{0,6}\d[\d.,' ]*[.,]\d\d\D{0,6}|\d\d?\W+[^\W\d]{3,12}\W+\d{4}")
_DAY_ZERO, _DAY_NUMBERS = datetime.date(1899, 12, 30), range(20_000, 60_000)
_SAMPLE = 1000
_MOST_DIGITS = 15  # a longer number is an identifier, and a float would round it


def _bare(text: str) -> str:
    if _ALREADY_BARE.fullmatch(text):
        return text
    text = re.sub(r"\s", " ", _UNIT.sub("", text.translate(_FULL_WIDTH))).replace("−", "-").strip()
    if booked := _DEBIT_OR_CREDIT.fullmatch(text):
        return ("-" if booked[2] else "") + booked[1]
    if negative := re.fullmatch(r"\((.+)\)|(.+)-|- (.+)", text):
        return "-" + negative[negative.lastindex or 0].strip()
    return text


def number(text: str, decimal: str) -> int | float | None:
    """Read a number, or give None for what only looks like one, such as the postcode 08001."""
    if _WORD_FIRST.match(text):
        return None  # quickly, since most cells are such
    if not _NUMBER[decimal].fullmatch(bare := _bare(text)):
        return None
    plain = bare.translate(_WITHOUT_GROUPS[decimal])
    if not plain.lstrip("+-").isdecimal():
        return float(plain)
    is_phone = bare.startswith("+") and len(plain) > 9
    return None if is_phone or len(plain) > _MOST_DIGITS else int(plain)


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """The mark that more of these need, to be numbers at all."""
    texts = [_bare(c) for c in set(cells) if isinstance(c, str) and ("." in c or "," in c)]
    point, comma = (sum(bool(_NUMBER[mark].fullmatch(t)) for t in texts) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def is_value(cell: Cell) -> bool:
    """Say whether a cell is a value, and not a heading."""
    if not isinstance(cell, str):
        return cell is not None
    return bool(_DATE.fullmatch(cell)) or any(number(cell, mark) is not None for mark in ".,")


def typed(cells: Sequence[Cell], decimal: str, sure: bool) -> tuple[list[Cell], str]:
    """Give one column's values, and a note if there is doubt. `sure` is about the decimal mark."""
    counts = Counter(cells)
    if not (texts := [cell for cell in counts if isinstance(cell, str)]):
        return list(cells), ""
    given = [text for text in texts if text.lower() not in _MISSING]
    own = decimal_mark(given)
    numbers = {text: number(text, own or decimal) for text in given}
    odd = [text for text in given if numbers[text] is None]
    others = sum(map(counts.__getitem__, odd))
    count = len(cells) - counts[None] - others - sum(counts[t] for t in texts if t not in numbers)
    if count <= others or any(text.lstrip("+").isdecimal() for text in odd):
        dates, note = _dates(given) if given else ({}, "")
        if not dates:
            if not note and given and all(map(_AMOUNT_OR_DATE.fullmatch, odd[:20] or [""])):
                note = f"is left as text, since {odd[0]!r} is no number or date that I know"
            return list(cells), note
        return [dates.get(c) if isinstance(c, str) else c for c in cells], note
    notes = [f"has text among its numbers, such as {odd[0]!r}"] if odd else []
    if not (own or sure) and (doubt := next((t for t in given if re.search("[.,]", t)), None)):
        notes.append(f"has {doubt!r}, read as {numbers[doubt]}; set `decimal` if that is wrong")
    if any(map(_DEBIT_OR_CREDIT.fullmatch, given[:_SAMPLE])):
        notes.append("has debits (DR) as negative, and credits (CR) as positive")
    if len(units := set(_UNIT.findall("\n".join(given)))) > 1:
        notes.append(f"mixes units: {' '.join(sorted(units))}")
    elif "%" in units:
        notes.append("is in percent")
    values: dict[str, Cell] = {t: t if n is None else n for t, n in numbers.items()}
    return [values.get(c) if isinstance(c, str) else c for c in cells], ", and ".join(notes)


def from_day_numbers(name: str, cells: Sequence[Cell]) -> list[Cell] | None:
    """Dates that lost their format, in a column that is named as one of dates."""
    days = set(cells) - {None} if any(means("date", word) for word in name.split("_")) else ()
    if not days or not all(isinstance(day, int) and day in _DAY_NUMBERS for day in days):
        return None
    return [
        (_DAY_ZERO + datetime.timedelta(cell)).isoformat() if isinstance(cell, int) else None
        for cell in cells
    ]


def _dates(texts: Sequence[str]) -> tuple[dict[str, str], str]:
    """Write dates in ISO 8601, which sorts and which SQLite's functions take."""
    readings = [found for first in (True, False) if (found := _all_dates(texts, day_first=first))]
    if len(readings) == 2 and readings[0] != readings[1]:
        doubt = next(text for text in texts if readings[0][text] != readings[1][text])
        return {}, f"is left as text, since {doubt!r} could have the day or the month first"
    return (readings[0] if readings else {}), ""


def _all_dates(texts: Sequence[str], *, day_first: bool) -> dict[str, str]:
    try:
        return {text: _date(text, day_first) for text in texts}
    except ValueError:
        return {}  # not read this way


def _date(text: str, day_first: bool) -> str:
    if found := _DATE.fullmatch(text):
        first, mark, second, third, time = found.groups()
        if len(first) == 4:
            year, month, day = first, second, third
        elif len(third) == 4 or (len(third) == 2 and (mark == "/" or len(first + second) == 4)):
            year = third if len(third) == 4 else ("20" if third < "69" else "19") + third
            day, month = (first, second) if day_first or mark == "." else (second, first)
        else:
            raise ValueError(text)  # a version number, say
        date = datetime.date(int(year), int(month), int(day)).isoformat()
        clock = time and datetime.time(*map(int, time.split(":"))).isoformat()  # type: ignore[arg-type]
        return f"{date} {clock}" if clock else date
    named = _DAY_FIRST.fullmatch(text) or _MONTH_FIRST.fullmatch(text)
    if not named or not (numbered := calendar_words.months().get(plain(named["month"]))):
        raise ValueError(text)
    century = "" if len(named["year"]) == 4 else "20" if named["year"] < "69" else "19"
    return datetime.date(int(century + named["year"]), numbered, int(named["day"])).isoformat()
