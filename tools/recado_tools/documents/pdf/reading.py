"""A PDF's text, page by page. PDFium finds the letters, and pypdf reads all that is around them."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypedDict

from recado_core.errors import Unreadable
from recado_tools.documents import notation
from recado_tools.documents.pdf import annotations, fields, pieces
from recado_tools.documents.pdf.graphics import Graphics, graphics_on
from recado_tools.documents.pdf.layout import Layout
from recado_tools.documents.pdf.pieces import Letter, Piece

SCANNED_PAGE = re.compile(r"\[Page (\d+), a scan\]")
_STAMP_CHARS = 50  # a scanning app may add its name to each page, as text
_MARGIN_CHARS = 350  # a browser prints a header and a footer around a page that is one picture
_SHAPES_OF_A_TEXT = 20  # letters that were saved as outlines make far more


class Pdf(TypedDict):
    title: str
    date: str
    text: str
    only_scans: bool


def opened(data: bytes) -> Any:
    """Open a PDF with pypdf. Raises `Unreadable` if it needs a password."""
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable.of("cause_password")
    return reader


def pdf_text(data: bytes) -> str:
    return read(data)["text"]


def read(data: bytes) -> Pdf:
    import pypdfium2

    reader, layout = opened(data), Layout()
    form, answers = fields.fields_of(reader), defaultdict(list)
    for field in form.values():
        for widget in field.widgets:
            answers[widget.page].append(Piece(field.shown_in(widget), widget.box))
    pages, size, has_words = [], 0, bool(form)
    with pypdfium2.PdfDocument(data) as document:
        for number, (page, entry) in enumerate(zip(document, reader.pages, strict=True), 1):
            letters, graphics = pieces.letters_on(page), graphics_on(page)
            page.close()
            lines = [*_lines(layout, letters, graphics, answers[number], entry)]
            is_wordless = not lines and entry.get_contents() is not None
            if is_wordless or _is_scan(letters, graphics):
                pages.append("\n".join([f"[Page {number}, a scan]", *lines]))
            elif lines := [*filter(None, [*lines, notation.not_shown(_unseen(letters, graphics))])]:
                pages.append("\n".join([f"[Page {number}]", *lines]))
            has_words |= bool(letters)
            if (size := size + sum(map(len, lines))) > notation.LONGEST_TEXT:
                break
    pages += [f"[Attached: {name}]" for name in reader.attachments]
    if fields.is_xfa(reader) and not form:
        pages.append(notation.not_shown(["an XFA form, which only Adobe's reader opens"]))
    if not pages:
        raise Unreadable.of("cause_no_text")
    about = reader.metadata
    made = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", str((about and about.creation_date_raw) or ""))
    return Pdf(
        title=" ".join(str((about and about.title) or "").split())[:200],
        date="-".join(made.groups()) if made else "",
        text=notation.capped("\n\n".join(pages)),
        only_scans=not has_words,
    )


def attachment(data: bytes, *, name: str) -> str | None:
    """Give a file that a PDF holds, in base64."""
    files = opened(data).attachments
    return base64.b64encode(files[name][0]).decode() if name in list(files) else None


def _lines(
    layout: Layout, letters: list[Letter], graphics: Graphics, answers: list[Piece], entry: Any
) -> Iterator[str]:
    turn = pieces.usual_turn(letters)
    upright = [one for one in letters if one.quarters == turn]
    if turn:
        upright = [one._replace(box=one.box.turned(turn)) for one in upright]
    rules = [rule.turned(turn) for rule in (*graphics.rules, *annotations.strike_lines(entry))]
    placed = [Piece(answer.text, answer.box.turned(turn)) for answer in answers]
    if text := layout.text_of([*pieces.pieces_of(upright, rules), *placed]):
        yield text
    if aslant := pieces.text_of(one for one in letters if one.quarters != turn):
        yield f"[At an angle: {aslant}]"
    yield from annotations.described(entry, letters)


def _is_scan(letters: list[Letter], graphics: Graphics) -> bool:
    """Say whether a page has to be looked at, because its words are not there as text."""
    if 3 * sum(letter.text == pieces.UNKNOWN_LETTER for letter in letters) > len(letters):
        return True
    if graphics.pictures:
        return len(letters) < (_MARGIN_CHARS if graphics.has_large_picture else _STAMP_CHARS)
    return graphics.shapes > _SHAPES_OF_A_TEXT and len(letters) < _STAMP_CHARS


def _unseen(letters: list[Letter], graphics: Graphics) -> Iterator[str]:
    if graphics.pictures:
        yield "a picture" if graphics.pictures == 1 else f"{graphics.pictures} pictures"
    if graphics.has_drawings:
        yield "drawings"
    if any(letter.text == pieces.UNKNOWN_LETTER for letter in letters):
        yield f"the signs that stand as {pieces.UNKNOWN_LETTER}"
