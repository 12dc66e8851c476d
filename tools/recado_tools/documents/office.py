"""The text of Word files, slides and OpenDocument files. These run in a parser's process."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from recado_core.errors import Unreadable
from recado_tools.web.extract import capped

_MOST_REPEATS = 64


def word_text(data: bytes) -> str:
    import docx

    document = docx.Document(io.BytesIO(data))
    margins = (part for one in document.sections for part in (one.header, one.footer))
    around = dict.fromkeys(
        line for part in margins if not part.is_linked_to_previous for line in _lines(part._element)
    )
    return _joined([*_lines(document.element.body), *around])


def _lines(parent: Any) -> Iterator[str]:
    """Read a document's lines by the XML, since python-docx's own text leaves out tracked
    insertions and form fields.
    """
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


def _joined(lines: list[str]) -> str:
    if not lines:
        raise Unreadable.of("cause_no_text")
    return capped("\n".join(lines))


def slides_text(data: bytes) -> str:
    import pptx

    lines = []
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        lines += [f"[Slide {number}]", *filter(None, _on_slide(slide.shapes))]
        notes = slide.has_notes_slide and slide.notes_slide.notes_text_frame
        if notes and notes.text:
            lines.append(f"[Notes] {notes.text}")
    return _joined(lines)


def _on_slide(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if shape.has_text_frame:
            yield shape.text_frame.text.replace("\v", "\n").strip()
        elif getattr(shape, "has_table", False):
            yield from (" | ".join(cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            for plot in shape.chart.plots:
                yield " | ".join(["[Chart]", *map(str, plot.categories)])
                yield from (" | ".join(map(str, [one.name, *one.values])) for one in plot.series)
        elif _tag(shape.element) == "pic":
            yield "[A picture, which is not shown]"
        else:
            yield from _on_slide(getattr(shape, "shapes", ()))  # a group


def open_document_text(data: bytes) -> str:
    import lxml.etree

    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as content:
        root = lxml.etree.parse(content, lxml.etree.XMLParser(resolve_entities=False)).getroot()
    for element in list(root.iter("{*}tracked-changes")):  # what was deleted is kept there
        element.clear()
    for element in root.iter("{*}s", "{*}tab", "{*}line-break"):
        element.text = {"s": " ", "tab": "\t"}.get(_tag(element), "\n")
    for note in root.iter("{*}note"):  # or its number would run on from the word before it
        note.text, note.tail = " [Note ", f"]{note.tail or ''}"
    for number in root.iter("{*}note-citation"):
        number.tail = ": "
    return _joined(list(_open_document_lines(root)))


def _open_document_lines(parent: Any) -> Iterator[str]:
    for number, element in enumerate(parent.iterfind("{*}page"), 1):
        yield from (f"[Slide {number}]", *_open_document_lines(element))
    for element in parent:
        match _tag(element):
            case "p" | "h" as tag:
                if text := "".join(element.itertext()).strip():
                    yield ("# " if tag == "h" else "- " * (_tag(parent) == "list-item")) + text
            case "table-row":
                yield " | ".join(text for cell in element for text in _repeated(cell))
            case tag if tag != "page":
                yield from _open_document_lines(element)


def _repeated(cell: Any) -> list[str]:
    """Equal cells side by side are stored once."""
    counts = (n for name, n in cell.attrib.items() if name.endswith("}number-columns-repeated"))
    return [" ".join(_open_document_lines(cell))] * min(int(next(counts, 1)), _MOST_REPEATS)
