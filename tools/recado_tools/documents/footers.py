"""Totals and subtotals, which would be counted twice, and remarks. A row goes only on evidence."""

import math
from collections.abc import Sequence

from recado_core.text.catalogue import means
from recado_core.text.markdown import shorten
from recado_tools.documents import amounts, columns
from recado_tools.documents.excel.reading import Cell

Row = tuple[int, list[Cell]]  # with its line's number

_SAMPLE_ROWS = 200
_MOST_NOTED = 3


def drop(body: list[Row], width: int) -> list[str]:
    """Take them out of `body`, and say what was left out and what is in doubt."""
    notes = []
    while len(body) > 1:
        line, row = body[-1]
        if _is_remark(body, width):
            why = "as a remark"
        elif _is_total(row, [one for _, one in body[:-1]]):
            why = "as a total: it is the sum of the rows above"
        else:
            break
        notes.append(f"row {line} ({str(_given(row)[0])[:40]!r}) was left out {why}")
        body.pop()
    notes += _drop_subtotals(body)
    doubts = [line for line, row in body if _names_a_total(row[0])]
    if _names_a_total(_given(body[-1][1])[0] if body else None):
        doubts = [body[-1][0], *(line for line in doubts if line != body[-1][0])]
    return notes + [f"row {n} is named like a total, and is included" for n in doubts[:_MOST_NOTED]]


def _drop_subtotals(body: list[Row]) -> list[str]:
    """Take out each row that is named like a total, and sums the rows since the last such."""
    summed: dict[int, int] = {}  # how many rows each line sums
    section: list[list[Cell]] = []
    for line, row in body:
        if not any(map(_names_a_total, _given(row)[:1])):
            section.append(row)
            continue
        if section and _is_total(row, section):
            summed[line] = len(section)
        section = []
    if max(summed.values(), default=0) < 2:  # two equal amounts in a row can be chance
        return []
    body[:] = [one for one in body if one[0] not in summed]
    lines = shorten(", ".join(map(str, summed)), 60)
    return [f"subtotals were left out, each the sum of the rows above it: row {lines}"]


def _given(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in row if cell is not None]


def _names_a_total(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) < 30 and means("total", cell.removesuffix(":"))


def _is_remark(body: list[Row], width: int) -> bool:
    """A lone text that cannot be a row: by its column's kind, its mark, or the gap above it."""
    row = body[-1][1]
    if width < 2 or len(given := _given(row)) > 1 or columns.is_value(given[0]):
        return False
    start = len(body) - 1
    while start > 1 and len(_given(body[start - 1][1])) == 1:  # a remark of several lines
        start -= 1
    place, sample = row.index(given[0]), body[:start][-_SAMPLE_ROWS:]
    above = _given([one[place] for _, one in sample if place < len(one)])
    among_values = len(above) > 1 and all(map(columns.is_value, above))
    unbroken = sample[-1][0] - sample[0][0] == len(sample) - 1
    apart = (unbroken or len(row) == 1) and body[start][0] - sample[-1][0] > 1
    return among_values or apart or (len(row) == 1 and str(given[0]).startswith("#"))


def _is_total(row: list[Cell], above: list[list[Cell]]) -> bool:
    words = [(n, c) for n, c in enumerate(row) if isinstance(c, str) and any(map(str.isalpha, c))]
    words = [(place, cell) for place, cell in words if not columns.is_value(cell)]
    if not any(_names_a_total(cell) for _, cell in words):
        # With no name, it must lack the first cell, which all the rows above have.
        return not words and row[0] is None and len(above) > 2 and _sums(row, above, all_named=True)
    # A shop named Total has its date and its other details, like any other row.
    details = (place for place, cell in enumerate(row) if _is_detail(cell))
    if any(len({one[n] for one in [*above, row] if n < len(one)}) > 1 for n in details):
        return False
    items = [one for one in above if not _names_a_total(_given(one)[0])]
    return _sums(row, items) or _sums(row, above)


def _is_detail(cell: Cell) -> bool:
    if not isinstance(cell, str) or _names_a_total(cell) or not any(map(str.isalnum, cell)):
        return False
    return all(amounts.number(cell, mark) is None for mark in ".,")


def _sums(row: list[Cell], above: list[list[Cell]], *, all_named: bool = False) -> bool:
    """Say whether some figure in it is the sum of its column, to the cent."""
    if all_named and any(one[0] is None for one in above):
        return False
    for mark in ".,":
        for place, cell in enumerate(row):
            if total := _figure(cell, mark):
                found = (_figure(one[place], mark) for one in above if place < len(one))
                figures = [figure for figure in found if figure]
                enough = len(figures) > 1 or len(above) == 1 == len(figures)
                if enough and math.isclose(math.fsum(figures), total, abs_tol=0.011):
                    return True
    return False


def _figure(cell: Cell, mark: str) -> float | None:
    return amounts.number(cell, mark) if isinstance(cell, str) else cell
