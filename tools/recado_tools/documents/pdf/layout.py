"""From a page's pieces to lines of text, with `|` between the cells of whatever stands in columns.

Empty cells are kept, since only its column says whether an amount was paid in or paid out.
"""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from recado_tools.documents.pdf.pieces import Box, Piece

Row = list[Piece]
_TABLE_GAP = 3  # in heights of a line. A wider one ends a table
_WIDEST_SPACE = 2  # likewise
_PROSE_LINES, _PROSE_WORDS = 5, 5  # the least that a column of running text has, and in a line
_MOST_COLUMNS = 40


class Layout:
    """Lays out one document, page by page. A table may go on from one page to the next."""

    def __init__(self) -> None:
        self._last_columns: list[Box] = []

    def text_of(self, pieces: Sequence[Piece]) -> str:
        """Give a page's text. `pieces` are in the order in which they are drawn."""
        pieces = _with_sentences_mended(pieces)
        rows = _rows(pieces if _is_prose_in_columns(pieces) else _downwards(pieces))
        return "\n".join(line for block in _blocks(rows) for line in self._lines(block))

    def _lines(self, block: list[Row]) -> list[str]:
        tabular = [row for row in block if len(row) > 1]
        columns = _columns(tabular)
        if _lie_within(columns, self._last_columns):
            columns = self._last_columns
        elif len(tabular) < 2 or len(columns) > _MOST_COLUMNS:
            return [" | ".join(piece.text for piece in row) for row in block]
        self._last_columns = columns
        return [_line(row, columns) for row in block]


def _downwards(pieces: Sequence[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: -(piece.box.bottom + piece.box.top))


def _with_sentences_mended(pieces: Sequence[Piece]) -> list[Piece]:
    """Join pieces that only a wide space parts, as in justified text."""
    rows = _rows(_downwards(pieces))
    line_of = {piece: line for line, row in enumerate(rows) for piece in row}
    mended: list[Piece] = []
    for piece in pieces:
        line = line_of[piece]
        if mended and _is_space(mended[-1].box, piece.box, rows[max(line - 3, 0) : line + 4]):
            last = mended.pop()
            piece = Piece(f"{last.text} {piece.text}", Box.around([*last.box, *piece.box]))
        mended.append(piece)
    return mended


def _is_space(left: Box, right: Box, nearby: list[Row]) -> bool:
    """Say whether a gap is a space between words. One between cells goes on above or below."""
    width, height = right.left - left.right, right.height
    if not left.is_level_with(right) or not 0 < width < _WIDEST_SPACE * height:
        return False
    gap, is_covered = right._replace(left=left.right, right=right.left), False
    for row in nearby:
        if 0.5 * height < abs(row[0].box.top - right.top) < 2.5 * height:
            boxes = [piece.box for piece in row]
            if any(abs(box.left - right.left) < 0.1 * height for box in boxes):
                return False
            covered = sum(max(-box.gap_to(gap), 0) for box in boxes)
            if covered < width / 4 and boxes[0].left < gap.left < boxes[-1].right:
                return False
            is_covered |= covered > width / 2
    return is_covered


def _is_prose_in_columns(pieces: Sequence[Piece]) -> bool:
    """Say whether much of a page is running text side by side, as in a newspaper."""
    flows: list[list[Piece]] = []
    for piece in pieces:
        last = flows[-1][-1].box if flows else None
        if last and last.gap_to(piece.box) < 0 and 0 < last.top - piece.box.top < 4 * last.height:
            flows[-1].append(piece)
        else:
            flows.append([piece])
    prose = [
        flow
        for flow in flows
        if len(flow) >= _PROSE_LINES
        and statistics.median(len(piece.text.split()) for piece in flow) >= _PROSE_WORDS
    ]
    side_by_side = {
        piece
        for one, other in itertools.combinations(prose, 2)
        if one[0].box.top > other[-1].box.top and other[0].box.top > one[-1].box.top
        for piece in one + other
    }
    return 2 * _size(side_by_side) > _size(set(pieces))


def _size(pieces: set[Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)


def _rows(pieces: Sequence[Piece]) -> list[Row]:
    rows: list[Row] = []
    for piece in pieces:
        if rows and min(rows[-1], key=lambda one: one.box.height).box.is_level_with(piece.box):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Cut rows into tables, and the lines between them."""
    block: list[Row] = []
    for row in rows:
        if block and not _goes_on(block, row):
            yield block
            block = []
        block.append(row)
    if block:
        yield block


def _goes_on(block: list[Row], row: Row) -> bool:
    last = block[-1][0].box
    if len(block[0]) == 1 or last.bottom - row[0].box.top > _TABLE_GAP * last.height:
        return False
    if len(row) > 1:
        return True
    # A lone piece may be the rest of a cell, unless it runs across the cells above it.
    above = next(one for one in reversed(block) if len(one) > 1)
    return len(_touched(row[0].box, [piece.box for piece in above])) < 2


def _columns(rows: list[Row]) -> list[Box]:
    """Find where the columns are. Narrow pieces go first, so that a wide one joins no two."""
    columns: list[Box] = []
    for box in sorted((piece.box for row in rows for piece in row), key=lambda b: b.right - b.left):
        match _touched(box, columns):
            case []:
                columns.append(box)
            case [place]:
                columns[place] = Box.around([*columns[place], *box])
    return _with_headings_joined(sorted(columns), rows)


def _with_headings_joined(columns: list[Box], rows: list[Row]) -> list[Box]:
    """Join a heading to its figures, where it is set to the left and they to the right."""
    cells: list[dict[int, str]] = [{} for _ in columns]  # each column's, by row
    for line, row in enumerate(rows):
        for piece in row:
            for place in _touched(piece.box, columns)[:1]:
                cells[place][line] = piece.text
    joined = columns[:1]
    for column, (left, own) in zip(columns[1:], itertools.pairwise(cells), strict=True):
        is_heading = 0 in left and not any(map(str.isdigit, "".join(left.values())))
        if is_heading and left.keys().isdisjoint(own):
            joined[-1] = Box.around([*joined[-1], *column])
        else:
            joined.append(column)
    return joined


def _touched(box: Box, columns: Sequence[Box]) -> list[int]:
    return [place for place, column in enumerate(columns) if column.gap_to(box) < 0]


def _lie_within(columns: list[Box], earlier: list[Box]) -> bool:
    """Say whether these are some of an earlier table's columns."""
    places = [tuple(_touched(column, earlier)) for column in columns]
    return len(set(places)) == len(places) > 2 and all(len(place) == 1 for place in places)


def _line(row: Row, columns: list[Box]) -> str:
    cells: list[list[str]] = [[] for _ in columns]
    for piece in row:
        nearest = min(range(len(columns)), key=lambda n: max(columns[n].gap_to(piece.box), 0))
        cells[nearest].append(piece.text)
    if len(row) == 1 and cells[0]:
        return row[0].text
    return " | ".join(" ".join(cell) for cell in cells).strip()
