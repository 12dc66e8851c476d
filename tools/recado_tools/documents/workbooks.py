"""The rows of xlsx, xls and ods files. These run in a parser's process."""

import datetime
import functools
import io
import zipfile
from collections.abc import Iterator
from typing import Any

from recado_core.errors import Unreadable
from recado_tools.web.extract import LONGEST_TEXT, capped

Cell = str | int | float | None

_MOST_CELLS = 3_000_000
_LARGEST_UNPACKED = 250 * 2**20


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[Cell]]]]:
    """A formula gives the value that was saved with it."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

    if data.startswith(b"PK"):  # before any of it is unpacked
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
                raise Unreadable.of("cause_unpacked", value=_LARGEST_UNPACKED // 2**20)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable.of("cause_workbook_password") from None
    cells = 0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name)
            if (cells := cells + sheet.height * sheet.width) > _MOST_CELLS:
                raise Unreadable.of("cause_cells", value=f"{_MOST_CELLS:,}")
            rows = sheet.iter_rows() if sheet.height else ()
            yield about.name, (list(map(_cell, row)) for row in rows)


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
    lines, size = [], 0
    for name, rows in sheets(data):
        lines.append(f"[Sheet {name}]")
        for row in rows:
            line = " | ".join("" if cell is None else str(cell) for cell in row).rstrip(" |")
            lines += [line] if line else []
            if (size := size + len(line)) > LONGEST_TEXT:
                return capped("\n".join(lines))
    return "\n".join(lines)
