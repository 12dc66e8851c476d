"""What a table's column holds: numbers, dates or text. Whatever is in doubt gets a note.

A stray text among numbers or dates becomes NULL. SQLite would add "12 apples" to a sum, and sort
"Pending" after every date.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from recado_core.text.catalogue import means
from recado_tools.documents import amounts, dates
from recado_tools.documents.excel.reading import Cell

_DASHES = frozenset(("", "-", "–", "—", "--"))
_MISSING = _DASHES | {"na", "n/a", "#n/a", "n/d", "null", "none", "nan"}
_AMOUNT_OR_DATE = re.compile(r"\D{0,6}\d[\d.,' ]*[.,]\d\d\D{0,6}|\d\d?\W+[^\W\d]{3,12}\W+\d{4}")
_SAMPLE = 1000
_MOST_NAMED = 3


@dataclass(frozen=True)
class Column:
    values: list[Cell]
    notes: list[str] = field(default_factory=list)
    strays: list[Cell] | None = None  # for each row, the text that is not among the values


def is_value(cell: Cell) -> bool:
    """Say whether a cell is a value, and not a heading."""
    if not isinstance(cell, str):
        return cell is not None
    is_date = dates.NUMERIC.fullmatch(re.sub(r"[ T]\d\d?:.*", "", cell))
    return bool(is_date) or any(amounts.number(cell, mark) is not None for mark in ".,")


def typed(name: str, cells: Sequence[Cell], decimal: str, *, sure: bool) -> Column:
    """Read a column. `sure` says that the rest of its table shows the decimal mark."""
    counts: Counter[Cell] = Counter(cell for cell in cells if cell is not None)
    texts = [cell for cell in counts if isinstance(cell, str) and cell.lower() not in _MISSING]
    own_mark = amounts.decimal_mark(texts)
    numbers: dict[Cell, Cell] = {cell: cell for cell in counts if not isinstance(cell, str)}
    for text in texts:
        if (number := amounts.number(text, own_mark or decimal)) is not None:
            numbers[text] = number
    odd = [text for text in texts if text not in numbers]
    if any(means("date", word) for word in name.split("_")):
        days = {c: dates.from_number(n) for c, n in numbers.items() if isinstance(n, int)}
        if days and len(days) == len(numbers) and all(days.values()):
            note = (
                "held dates as plain numbers, such as Excel's day numbers, which were read as dates"
            )
            read = {text: date for text in odd if (date := _either_way(text))}
            return _column(cells, counts, days | read, "dates", [note])
    if _prevail(numbers, odd, counts) and not _are_identifiers(numbers, odd):
        notes = _on_amounts([t for t in texts if t in numbers], numbers, bool(own_mark or sure))
        return _column(cells, counts, numbers, "numbers", notes)
    if column := _as_dates(cells, counts, texts):
        return column
    if odd and all(map(_AMOUNT_OR_DATE.fullmatch, odd[:20])):
        why = f"{odd[0]!r} is no number or date that I know"
    elif odd and any(isinstance(number, float) for number in numbers.values()):
        why = f"most of it is, such as {odd[0]!r}. A sum of it would be wrong"
    else:
        return Column(list(cells))
    return Column(list(cells), [f"is left as text, since {why}"])


def _prevail(read: Collection[Cell], odd: Collection[Cell], counts: Mapping[Cell, int]) -> bool:
    """Say whether what was read sets a column's type. One word, such as "Pending", may fill many rows."""
    by_rows = sum(counts[cell] for cell in read) > sum(counts[cell] for cell in odd)
    is_one_of_each = len(read) == len(odd) == 1 and not str(*read).isdecimal()
    return by_rows or len(read) > len(odd) or is_one_of_each


def _are_identifiers(numbers: Mapping[Cell, Cell], odd: Sequence[str]) -> bool:
    """Say whether these are postcodes or the like, by zeros in front or very many digits."""
    codes = [text for text in odd if text.lstrip("+").isdecimal()]
    if not codes or not all(str(cell).lstrip("+").isdecimal() for cell in numbers):
        return False
    is_alone = len(codes) == 1 and len(numbers) > 2
    return not is_alone or any(len(str(cell)) == len(codes[0]) for cell in numbers)


def _on_amounts(texts: list[str], numbers: Mapping[Cell, Cell], sure: bool) -> list[str]:
    notes = []
    if not sure and (doubt := next((t for t in texts if re.search(r"\d[.,]\d", t)), None)):
        notes.append(f"has {doubt!r}, read as {numbers[doubt]}; set `decimal` if that is wrong")
    if any(map(amounts.BOOKED.fullmatch, texts[:_SAMPLE])):
        notes.append("has debits (DR) as negative, and credits (CR) as positive")
    if len(units := {unit.rstrip(".") for unit in amounts.UNIT.findall("\n".join(texts))}) > 1:
        notes.append(f"mixes units: {' '.join(sorted(units))}")
    elif "%" in units:
        notes.append("is in percent")
    return notes


def _either_way(text: str) -> str | None:
    date = dates.read(text, day_first=True)
    return date if date == dates.read(text, day_first=False) else None


def _as_dates(cells: Sequence[Cell], counts: Mapping[Cell, int], texts: list[str]) -> Column | None:
    if not any(dates.read(text, day_first=first) for text in texts[:50] for first in (True, False)):
        return None
    day_first, month_first = (
        {text: date for text in texts if (date := dates.read(text, day_first=first))}
        for first in (True, False)
    )
    read = max(day_first, month_first, key=len)
    others = [cell for cell in counts if cell not in read and str(cell).lower() not in _MISSING]
    if not _prevail(read, others, counts):
        return None
    if len(day_first) == len(month_first) and day_first != month_first:
        doubt = next(text for text in texts if day_first.get(text) != month_first.get(text))
        note = f"is left as text, since {doubt!r} could have the day or the month first"
        return Column(list(cells), [note])
    notes = []
    if guess := next((text for text in read if dates.has_guessed_century(text, read[text])), None):
        notes.append(f"has years of two digits: {guess!r} was read as {read[guess]}")
    if any(len(date) > 19 and not date.endswith("+00:00") for date in read.values()):
        notes.append("has offsets, so date() gives the day in UTC, and substr() the local one")
    return _column(cells, counts, read, "dates", notes)


def _column(
    cells: Sequence[Cell],
    counts: Mapping[Cell, int],
    read: Mapping[Any, Cell],
    kind: str,
    notes: list[str],
) -> Column:
    left_out = [cell for cell in counts if cell not in read and cell not in _DASHES]
    if left_out:
        rows, named = sum(counts[cell] for cell in left_out), left_out[:_MOST_NAMED]
        reach = "any sum of it" if kind == "numbers" else "any sum over a range of dates"
        notes.append(
            f"has text among its {kind}, such as {', '.join(repr(str(c)[:40]) for c in named)}. "
            f"That is NULL, so {reach} leaves out {'1 row' if rows == 1 else f'{rows} rows'}"
        )
    strays = {cell: str(cell) for cell in left_out if str(cell).lower() not in _MISSING}
    return Column([*map(read.get, cells)], notes, [*map(strays.get, cells)] if strays else None)
