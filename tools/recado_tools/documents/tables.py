"""Finding the table in a CSV file or a sheet, among titles, gaps and totals."""

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from recado_core.errors import Unreadable
from recado_tools.documents import amounts, columns, footers
from recado_tools.documents.excel.reading import Cell

_SAMPLE_ROWS = 200
_UNITS = re.compile(
    r"[$€£¥%]|USD|EUR|GBP|kg|km|cm|mm|ml|kWh|units|pcs|uds\.?|°[CF]|\(\D{1,12}\)|\[\D{1,12}\]"
)


@dataclass(frozen=True)
class Table:
    names: list[str]
    rows: list[tuple[Cell, ...]]
    notes: list[str]  # what the reader of an answer should know


def identifier(text: str, taken: Iterable[str] = (), otherwise: str = "t") -> str:
    """A name that needs no quotes in SQL, unless it is a keyword."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())
    name = "_".join(words)[:60] or otherwise
    name = f"_{name}" if name[0].isdigit() or name.startswith("sqlite_") else name
    numbered = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    used = set(taken)
    return next(one for one in numbered if one not in used)


def from_csv(text: str, decimal: str | None) -> Table | None:
    csv.field_size_limit(2**24)
    text = re.sub(r"\A\s*```\w*\n(.*)\n```\s*\Z", r"\1", text, flags=re.S)  # copied from a chat
    if declared := re.match(r'"?sep=(.)"?[,;]*\r?\n', text):  # Excel's own hint
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        delimiter = max("\t;|,", key=lambda one: _fit(text[:200_000], one))
    rows = _rows(text, delimiter)
    return from_rows(rows, decimal, "," if delimiter == ";" else ".", ragged=False)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    count, last = 0, [""]
    for row in reader:
        count, last = count + 1, row or last
        yield row
    if "\n" in last[-1] and not text.rstrip().endswith('"'):
        raise Unreadable.of("cause_open_quote", value=count)


def _fit(sample: str, delimiter: str) -> int:
    """How many rows agree on a width. Decimal commas fit less well: the header has none."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [row for row in itertools.islice(reader, _SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    lone_decimals = (
        delimiter == ","
        and len(rows[0] if rows else "") == 1
        and all(columns.is_value(",".join(row)) for row in rows[1:])
    )
    return 0 if lone_decimals else max(widths.values(), default=0)


def from_rows(
    given: Iterable[Sequence[Cell]], decimal: str | None, usual: str = ".", *, ragged: bool = True
) -> Table | None:
    """Make a table of rows, or give None if it is empty.

    Only a `ragged` table may have cells beyond its header.
    """
    cleaned = ([_tidy(c) if type(c) is str else c for c in row] for row in given)
    numbered = [(n, row) for n, row in enumerate(cleaned, 1) if _filled(row)]
    if not numbered:
        return None
    start, notes = _start([row for _, row in numbered[:_SAMPLE_ROWS]]), []
    header, body = numbered[start][1], numbered[start + 1 :]
    if start:
        notes.append(f"rows before row {numbered[start][0]} were taken for a title")
    if _is_data(header):
        header, body = [None] * len(header), numbered[start:]
        notes.append("it has no header")
    for line, row in body:
        if not ragged and len(row) > len(header) and _filled(row[len(header) :]):
            raise Unreadable(
                f"row {line} has {len(row)} cells and the header has {len(header)}; "
                "a value that holds the separator needs quotation marks"
            )
    body = [(line, row) for line, row in body if row != header]
    if len(body) > 1 and _is_units(body[0][1]):
        line, units = body.pop(0)
        notes.append(f"row {line} was taken for units: {' '.join(str(u) for u in units if u)}")
    notes += footers.drop(body, _filled(header))
    cells = list(itertools.zip_longest(header, *(row for _, row in body)))
    del numbered, body  # a large file's rows take hundreds of megabytes
    mark = decimal or amounts.decimal_mark(c for column in cells for c in column[1:_SAMPLE_ROWS])
    names: list[str] = []
    values, strays = [], {}
    for heading, *column in filter(_filled, cells):
        names.append(identifier(str(heading or ""), names, f"column_{len(names) + 1}"))
        read = columns.typed(names[-1], column, mark or usual, sure=bool(mark))
        values.append(read.values)
        notes += [f"{names[-1]} {note}" for note in read.notes]
        if read.strays:
            strays[names[-1]] = read.strays
    for name, texts in strays.items():
        names.append(identifier(f"{name}_text", names))
        values.append(texts)
    if strays:
        notes.append(f"that text is kept in {', '.join(names[-len(strays) :])}")
    return Table(names, list(zip(*values, strict=True)), notes)


def _tidy(cell: str) -> str | None:
    """Tidy a cell, so that what looks the same is the same in a query."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").replace("\u202f", " ")
        cell = cell.strip("\ufeff\u200b\u200e\u200f")  # unseen, as where two files were joined
    return cell.strip() or None


def _filled(row: Sequence[Cell]) -> int:
    return len(row) - row.count(None)


def _start(rows: Sequence[Sequence[Cell]]) -> int:
    """The header is the first row that is about as full as the table's rows are."""
    counts = Counter(map(_filled, rows))
    usual = max(counts, key=lambda width: (counts[width] * width**2, width))

    def is_full(row: Sequence[Cell]) -> bool:
        # A header may leave its corner blank, but then it holds no value.
        cornered = _filled(row) == usual - 1 > 1 and row[0] is None
        return _filled(row) >= usual or (cornered and not any(map(columns.is_value, row)))

    position = next(n for n, row in enumerate(rows) if is_full(row))
    row, above = rows[position], rows[position - 1]
    if position and _is_data(row) and _filled(above) > 1 and not _is_data(above):
        return position - 1  # a header with gaps
    return position


def _is_data(row: Sequence[Cell]) -> bool:
    values = [str(cell) for cell in row if columns.is_value(cell)]
    # Years, months and ranks head columns too.
    if all(re.fullmatch(r"(19|20)\d\d", value) for value in values):
        return False
    return len(values) < 3 or values != sorted(set(values), key=lambda v: (len(v), v))


def _is_units(row: Sequence[Cell]) -> bool:
    """A column with no unit may have a dash."""
    given = [str(cell) for cell in row if cell not in (None, "-", "–", "—")]
    return bool(given) and all(map(_UNITS.fullmatch, given))
