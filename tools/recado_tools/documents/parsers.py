"""From a document's bytes to text, rows or a JPEG. These run in a parser's process."""

import base64
import datetime
import io
from collections.abc import Iterator
from typing import Any

from recado_tools.parsing.errors import Unreadable
from recado_tools.web.extract import LONGEST_TEXT, capped, extract

Cell = str | int | float | None

_LONGEST_SIDE = 1568  # providers scale a larger picture down anyway
_MOST_PIXELS = 120_000_000
_MOST_CELLS = 3_000_000


def pdf_text(data: bytes) -> str:
    return extract(data, url="", content_type="application/pdf")["text"]


def word_text(data: bytes) -> str:
    import docx

    document = docx.Document(io.BytesIO(data))
    margins = (part for one in document.sections for part in (one.header, one.footer))
    around = dict.fromkeys(
        line for part in margins if not part.is_linked_to_previous for line in _lines(part._element)
    )
    if not (lines := [*_lines(document.element.body), *around]):
        raise Unreadable("the document has no text")
    return capped("\n".join(lines))


def _lines(parent: Any) -> Iterator[str]:
    """By the XML, since python-docx's own text leaves out tracked insertions and form fields."""
    for element in parent:
        match _tag(element):
            case "p":
                if text := "".join(_pieces(element)).strip():
                    style = element.style or ""
                    lead = "# " if style.startswith("Heading") else ""
                    yield ("- " if element.xpath("./w:pPr/w:numPr") else lead) + text
            case "tr":
                yield " | ".join(" ".join(_lines(c)) for c in element if _tag(c) in ("tc", "sdt"))
            case _:
                yield from _lines(element)


def _pieces(parent: Any) -> Iterator[str]:
    for element in parent:
        if (tag := _tag(element)) == "t":
            yield element.text or ""
        elif tag not in ("pPr", "del", "moveFrom", "Fallback"):
            yield {"tab": "\t", "br": "\n", "p": "\n", "noBreakHyphen": "-"}.get(tag, "")
            yield from _pieces(element)


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def sheets(data: bytes) -> Iterator[tuple[str, list[list[Cell]]]]:
    """A formula gives the value that was saved with it."""
    import openpyxl

    cells = 0
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        sheet.reset_dimensions()  # some programs record a wrong size
        rows = []
        for row in sheet.iter_rows(values_only=True):
            if (cells := cells + len(row)) > _MOST_CELLS:
                raise Unreadable(f"it has more than {_MOST_CELLS:,} cells")
            rows.append([_cell(value) for value in row])
        yield sheet.title, rows


def _cell(value: object) -> Cell:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return value if value is None or isinstance(value, int | float) else str(value)


def excel_text(data: bytes) -> str:
    lines, size = [], 0
    for name, rows in sheets(data):
        lines.append(f"[Sheet {name}]")
        for row in rows:
            line = " | ".join("" if cell is None else str(cell) for cell in row).rstrip(" |")
            lines += [line] if line else []
            if (size := size + len(line)) > LONGEST_TEXT:
                return capped("\n".join(lines))
    return "\n".join(lines)


def jpeg(data: bytes) -> str:
    """In base64: upright, small, and without the camera's record of where it was taken."""
    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = None
    opened = Image.open(io.BytesIO(data))
    opened.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
    if opened.width * opened.height > _MOST_PIXELS:
        raise Unreadable(f"it has more than {_MOST_PIXELS // 10**6} megapixels")
    opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    upright = ImageOps.exif_transpose(opened).convert("RGBA")
    flat, saved = Image.new("RGB", upright.size, "white"), io.BytesIO()
    flat.paste(upright, mask=upright)
    flat.save(saved, "JPEG", quality=85)
    return base64.b64encode(saved.getvalue()).decode()
