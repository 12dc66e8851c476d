"""Numbers and dates as people write them. What could be read two ways gets a note."""

import contextlib
import datetime
import re
from collections.abc import Iterable, Sequence

from recado_tools.documents.parsers import Cell

_MISSING = frozenset(("", "-", "–", "—", "na", "n/a", "#n/a", "n/d", "null", "none", "nan"))
_UNIT = re.compile(r"(?:US|R|MX)?[$€£¥₹%]|\b(?:USD|EUR|GBP|CHF|MXN)\b")
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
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
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y")
_MOST_DIGITS = 15  # a longer number is an identifier, and a float would round it


def _bare(text: str) -> str:
    if _ALREADY_BARE.fullmatch(text):
        return text
    text = re.sub(r"\s", " ", _UNIT.sub("", text.translate(_FULL_WIDTH))).replace("−", "-").strip()
    if negative := re.fullmatch(r"\((.+)\)|(.+)-|- (.+)", text):
        return "-" + negative[negative.lastindex or 0].strip()
    return text


def number(text: str, decimal: str) -> int | float | None:
    """None for what only looks like one, such as the postcode 08001."""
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
    """As opposed to a heading."""
    if not isinstance(cell, str):
        return cell is not None
    return bool(_DATE.fullmatch(cell)) or any(number(cell, mark) is not None for mark in ".,")


def typed(cells: Sequence[Cell], decimal: str, sure: bool) -> tuple[list[Cell], str]:
    """One column's values, and a note if there is doubt. `sure` is about the decimal mark."""
    texts = [c for c in dict.fromkeys(cells) if isinstance(c, str)]
    given = [text for text in texts if text.lower() not in _MISSING]
    own = decimal_mark(given)
    numbers = {text: number(text, own or decimal) for text in given}
    odd = [text for text in given if numbers[text] is None]
    unread = set(odd)
    others = sum(cell in unread for cell in cells)
    count = sum(cell in numbers or isinstance(cell, int | float) for cell in cells) - others
    if count <= others or any(text.lstrip("+").isdecimal() for text in odd):
        dates, note = _dates(given) if given else ({}, "")
        if not dates:
            return list(cells), note
        return [dates.get(c) if isinstance(c, str) else c for c in cells], note
    notes = [f"has text among its numbers, such as {odd[0]!r}"] if odd else []
    if not (own or sure) and (doubt := next((t for t in given if re.search("[.,]", t)), None)):
        notes.append(f"has {doubt!r}, read as {numbers[doubt]}; set `decimal` if that is wrong")
    if len(units := set(_UNIT.findall("\n".join(given)))) > 1:
        notes.append(f"mixes units: {' '.join(sorted(units))}")
    elif "%" in units:
        notes.append("is in percent")
    values: dict[str, Cell] = {t: t if n is None else n for t, n in numbers.items()}
    return [values.get(c) if isinstance(c, str) else c for c in cells], ", and ".join(notes)


def _dates(texts: Sequence[str]) -> tuple[dict[str, str], str]:
    """In ISO 8601, which sorts and which SQLite's functions take."""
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
    for form in _NAMED_MONTHS:
        with contextlib.suppress(ValueError):  # the next form may fit
            return datetime.datetime.strptime(text, form).date().isoformat()  # noqa: DTZ007
    raise ValueError(text)
