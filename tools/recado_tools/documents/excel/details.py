"""What a workbook holds besides values: formats, errors, comments, links and strike-outs.

calamine reads values quickly, and nothing else. So openpyxl and xlrd read the rest.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from recado_tools.documents import drawings, notation
from recado_tools.documents.packages import Package, attribute

Place = tuple[int, int]  # a row and a column, from 0
_LARGEST_ODS = 32 * 2**20  # unpacked
_MOST_CELLS, _MOST_COLUMNS = 500_000, 200
_FIRST_ROWS = 1000
_IN_OLD_FILES = notation.not_shown(["any pictures and charts, since this is an .xls file"])
_ERROR = re.compile(rb'<c [^>]*\bt="e"')
_UNCALCULATED = re.compile(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>")


@dataclass(frozen=True)
class CellDetails:
    number_format: str = "General"
    fault: str = ""  # why it has no value: an error, or a formula that was never worked out
    text: str = ""  # its words, if some of them are struck out, raised or lowered
    is_struck: bool = False
    remarks: tuple[str, ...] = ()


@dataclass
class SheetDetails:
    cells: dict[Place, CellDetails] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    drawings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def details_of(data: bytes, whole_up_to: int) -> dict[str, SheetDetails]:
    """Give the details of a workbook's sheets, by their names.

    openpyxl needs about half a second for each unpacked MB. So beyond `whole_up_to` bytes, only
    the first rows are looked at.
    """
    if not data.startswith(b"PK"):
        return dict(_of_xls(data))
    package = Package(data)
    if "content.xml" in package.names:
        return dict(_of_ods(package))
    return dict(_of_xlsx(data, package, is_large=package.size > whole_up_to))


def _of_xlsx(
    data: bytes, package: Package, *, is_large: bool
) -> Iterator[tuple[str, SheetDetails]]:
    import openpyxl

    options = {"read_only": is_large, "keep_links": False, "rich_text": not is_large}
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, **options)
    formulas, targets = None, package.targets("xl/workbook.xml")
    for listed in package.xml("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        name, part = listed.get("name"), targets[attribute(listed, "id")]
        details, xml = SheetDetails(drawings=[*_drawn(package, part)]), package.archive.read(part)
        if is_large:
            details.unread += _beyond_the_first_rows(xml)
        elif formulas is None and _UNCALCULATED.search(xml):
            formulas = openpyxl.load_workbook(io.BytesIO(data), keep_links=False)
        if "chartsheets/" not in part:
            sheet: Any = book[name]
            rows = sheet.iter_rows(max_row=_FIRST_ROWS) if is_large else _used_rows(sheet, details)
            for cell in (cell for row in rows for cell in row if hasattr(cell, "row")):
                details.cells[cell.row - 1, cell.column - 1] = _of_cell(cell, formulas)
            heights = {} if is_large else sheet.row_dimensions
            details.hidden_rows = {number - 1 for number, row in heights.items() if row.hidden}
        yield name, details


def _used_rows(sheet: Any, details: SheetDetails) -> Any:
    """Give a sheet's rows, without the millions of empty cells that a stray format may add."""
    columns = min(sheet.max_column, _MOST_COLUMNS)
    rows = min(sheet.max_row, _MOST_CELLS // columns)
    if (rows, columns) != (sheet.max_row, sheet.max_column):
        details.unread.append(f"any formats and comments after row {rows} or column {columns}")
    return sheet.iter_rows(max_row=rows, max_col=columns)


def _beyond_the_first_rows(xml: bytes) -> Iterator[str]:
    yield f"any comments and links, and formats after row {_FIRST_ROWS}, since the workbook is large"
    if errors := len(_ERROR.findall(xml)):
        yield f"{errors} cells that hold an error, which are read as empty"
    if formulas := len(_UNCALCULATED.findall(xml)):
        yield f"{formulas} formulas with no saved value, which are read as empty"


def _drawn(package: Package, sheet: str) -> Iterator[str]:
    for part in package.targets(sheet).values():
        if re.fullmatch(r"xl/drawings/[^/]+\.xml", part):
            for drawing in package.xml(part):
                yield from drawings.described(drawing, package, package.targets(part))
                if words := " ".join(drawings.texts(drawing)):
                    yield f"[Text box: {words}]"


def _of_cell(cell: Any, formulas: Any) -> CellDetails:
    fault = f"the error {cell.value}" if cell.data_type == "e" else ""
    if formulas and cell.value is None and cell.data_type == "n":
        source = formulas[cell.parent.title][cell.coordinate]
        if source.data_type == "f":
            fault = (
                f"the formula {getattr(source.value, 'text', source.value)}, with no saved value"
            )
    comment, link = getattr(cell, "comment", None), getattr(cell, "hyperlink", None)
    remarks = [_comment(comment.text)] if comment else []
    if link and link.target and link.target != cell.value:
        remarks.append(f"({link.target})")
    return CellDetails(
        number_format=cell.number_format or "General",
        fault=fault,
        text="".join(map(_styled, cell.value)) if isinstance(cell.value, list) else "",
        is_struck=bool(cell.font and cell.font.strike),
        remarks=tuple(remarks),
    )


def _styled(run: Any) -> str:
    if isinstance(run, str):
        return run
    shift = {"superscript": notation.raised, "subscript": notation.lowered}.get(run.font.vertAlign)
    text = shift(run.text) if shift else str(run.text)
    return notation.struck(text) if run.font.strike else text


def _comment(text: str) -> str:
    return f"[Comment: {' '.join(text.split())}]"


def _of_xls(data: bytes) -> Iterator[tuple[str, SheetDetails]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True)
    for sheet in book.sheets():
        hidden = {number for number, row in sheet.rowinfo_map.items() if row.hidden}
        details = SheetDetails(hidden_rows=hidden, drawings=[_IN_OLD_FILES])
        for line, row in enumerate(sheet.get_rows()):
            for column, cell in enumerate(row):
                style, place = book.xf_list[cell.xf_index], (line, column)
                note, link = sheet.cell_note_map.get(place), sheet.hyperlink_map.get(place)
                remarks = (note and _comment(note.text), link and f"({link.url_or_path})")
                is_error = cell.ctype == xlrd.XL_CELL_ERROR
                details.cells[place] = CellDetails(
                    number_format=book.format_map[style.format_key].format_str,
                    fault=f"the error {xlrd.error_text_from_code[cell.value]}" if is_error else "",
                    is_struck=bool(book.font_list[style.font_index].struck_out),
                    remarks=tuple(filter(None, remarks)),
                )
        yield sheet.name, details


def _of_ods(package: Package) -> Iterator[tuple[str, SheetDetails]]:
    """Give what a query needs. The text of such a file is read like any OpenDocument's."""
    if package.size > _LARGEST_ODS:
        return
    for table in package.xml("content.xml").iterfind(".//{*}spreadsheet/{*}table"):
        details, line = SheetDetails(), 0
        for row in table.iter("{*}table-row"):
            column = 0
            for cell in row:
                kinds = [value for key, value in cell.items() if key.endswith("}value-type")]
                if "error" in kinds:
                    fault = f"the error {''.join(cell.itertext())}"
                    details.cells[line, column] = CellDetails(fault=fault)
                elif unit := "%" if "percentage" in kinds else attribute(cell, "currency"):
                    details.cells[line, column] = CellDetails(number_format=f'0"{unit}"')
                column += int(attribute(cell, "number-columns-repeated", "1"))
            line += int(attribute(row, "number-rows-repeated", "1"))
        yield attribute(table, "name"), details
