"""A workbook's sheets: as rows for a query, and as text to read."""

import datetime
import functools
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from recado_core.errors import Unreadable
from recado_tools.documents import notation
from recado_tools.documents.excel import formats
from recado_tools.documents.excel.details import CellDetails, Place, SheetDetails, details_of
from recado_tools.documents.open_documents import open_document_text
from recado_tools.documents.packages import Package

Cell = str | int | float | None
_MOST_CELLS = 3_000_000
_MOST_NAMED = 5
_DETAILS_UP_TO = 8 * 2**20  # unpacked, which is about as much as can be read as text


@dataclass(frozen=True)
class Sheet:
    name: str
    is_hidden: bool
    first_column: int  # of its rows, from 0. The first row is always the sheet's first
    rows: Iterator[list[Cell]]
    details: SheetDetails


def sheets(data: bytes, details_up_to: int) -> Iterator[Sheet]:
    """Yield a workbook's sheets. A formula gives the value that was saved with it."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    if data.startswith(b"PK"):
        Package(data)  # which refuses one that unpacks to too much
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable.of("cause_workbook_password") from None
    cells, details = 0, None
    for about in book.sheets_metadata:
        rows: Any = ()
        first_column = 0
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name)
            if (cells := cells + sheet.height * sheet.width) > _MOST_CELLS:
                raise Unreadable.of("cause_cells", value=f"{_MOST_CELLS:,}")
            if sheet.start and sheet.height:
                rows, first_column = sheet.iter_rows(), sheet.start[1]
        details = _details(data, details_up_to) if details is None else details
        yield Sheet(
            name=about.name,
            is_hidden=about.visible != SheetVisibleEnum.Visible,
            first_column=first_column,
            rows=(list(map(_cell, row)) for row in rows),
            details=details.get(about.name)
            or SheetDetails(unread=["formats, errors and comments, which could not be read"]),
        )


def _details(data: bytes, whole_up_to: int) -> dict[str, SheetDetails]:
    try:
        return details_of(data, whole_up_to)
    except Exception:  # noqa: BLE001 - the values can still be read, and each sheet says what cannot
        return {}


def _cell(value: Any) -> Cell:
    kind = type(value)  # and not isinstance, since this runs millions of times
    if kind is str:
        return str(value) or None
    if kind is float:
        return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
    if kind is datetime.datetime:
        return str(value.isoformat(" ", "seconds").removesuffix(" 00:00:00"))
    return int(value) if kind is int else _written(value)


@functools.lru_cache(10_000, typed=True)
def _written(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else str(value)


def workbook_text(data: bytes) -> str:
    if data.startswith(b"PK") and "content.xml" in Package(data).names:
        return open_document_text(data)  # which holds each cell as it is shown
    lines, size = [], 0
    for line in (line for sheet in sheets(data, _DETAILS_UP_TO) for line in _lines(sheet) if line):
        lines.append(line)
        if (size := size + len(line)) > notation.LONGEST_TEXT:
            break
    return notation.capped("\n".join(lines))


def _lines(sheet: Sheet) -> Iterator[str]:
    details = sheet.details
    yield f"[Sheet {sheet.name}]"
    yield "[This sheet is hidden]" if sheet.is_hidden else ""
    yield notation.not_shown(details.unread)
    # A comment or a formula may stand where there is no value.
    unseen = {place: cell for place, cell in details.cells.items() if cell.fault or cell.remarks}
    for line, row in enumerate(sheet.rows):
        cells = []
        for column, value in enumerate(row, sheet.first_column):
            cells.append(_shown(value, details.cells.get((line, column))))
            unseen.pop((line, column), None)
        text = " | ".join(cells).rstrip(" |")
        yield f"{text} [hidden row]" if text and line in details.hidden_rows else text
    yield from (f"{_address(place)}: {_shown(None, cell)}" for place, cell in unseen.items())
    yield from details.drawings


def _shown(value: Cell, details: CellDetails | None) -> str:
    text = "" if value is None else str(value)
    if details is None:
        return text
    if details.fault:
        text = f"[{details.fault}]"
    elif isinstance(value, int | float):
        text = formats.shown(value, details.number_format)
    text = notation.struck(details.text or text) if details.is_struck else details.text or text
    return " ".join([text, *details.remarks]).strip()


def notes_on(sheet: Sheet) -> Iterator[str]:
    """Yield what a query's reader should know, and the values alone do not say."""
    cells, units = sheet.details.cells, defaultdict(set)
    if faults := [f"{_address(at)} has {cell.fault}" for at, cell in cells.items() if cell.fault]:
        yield f"{_some(faults)}: read as NULL, and so left out of any sum"
    for (_, column), cell in cells.items():
        if unit := formats.unit_of(cell.number_format):
            units[column].add(unit)
    for column, shown in sorted(units.items()):
        verb = "mixes units:" if len(shown) > 1 else "is shown in"
        fractions = " (4.5% is stored as 0.045)" if "%" in shown else ""
        yield f"the sheet's column {_letters(column)} {verb} {' '.join(sorted(shown))}{fractions}"
    if struck := [_address(place) for place, cell in cells.items() if cell.is_struck]:
        yield f"{_some(struck)}: struck out, but included"
    if hidden := [str(line + 1) for line in sorted(sheet.details.hidden_rows)]:
        yield f"hidden rows are included: {_some(hidden)}"
    if remarked := [_address(place) for place, cell in cells.items() if cell.remarks]:
        yield f"read_file shows a comment or a link at {_some(remarked)}"
    yield from (f"these were not read: {what}" for what in sheet.details.unread)


def _some(things: list[str]) -> str:
    more = f" and {len(things) - _MOST_NAMED} more" if len(things) > _MOST_NAMED else ""
    return ", ".join(things[:_MOST_NAMED]) + more


def _address(place: Place) -> str:
    return f"{_letters(place[1])}{place[0] + 1}"


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
