"""All the words of a file, with those that only OCR finds. For searching, and for erasing."""

import base64
from dataclasses import dataclass

from recado_core.process.resources import Resources
from recado_tools.documents import pictures
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.documents.pdf.reading import SCANNED_PAGE
from recado_tools.documents.reading import text_of
from recado_tools.parsing.pool import parse

_OCR_SECONDS = 90  # for each page


@dataclass(frozen=True)
class Wording:
    text: str  # as `read_file` gives it
    seen: dict[int, str]  # on each scanned page, by its number. A picture's is 0
    lacks_ocr: bool = False  # it has scans, which were not read


async def wording_of(resources: Resources, content: bytes, name: str) -> Wording:
    """Read a file of any kind. Raises `Unreadable`."""
    if (kind := kind_of(content, name)) is FileKind.RECORDING:
        return Wording("", {})  # its words are in the message that it came with
    if kind is FileKind.PICTURE:
        if not pictures.has_ocr():
            return Wording("", {}, lacks_ocr=True)
        view = await parse(resources, pictures.view, content)
        return Wording("", {0: await _recognised(resources, view["parts"])})
    text, seen = await text_of(resources, content, name), {}
    scans = [int(page[1]) for page in SCANNED_PAGE.finditer(text)] if kind is FileKind.PDF else []
    if scans and not pictures.has_ocr():
        return Wording(text, {}, lacks_ocr=True)
    for number in scans:
        jpegs = await parse(resources, pictures.pdf_pages, content, numbers=[number])
        seen[number] = await _recognised(resources, jpegs)
    return Wording(text, seen)


async def _recognised(resources: Resources, jpegs: list[str]) -> str:
    texts = [
        await parse(
            resources, pictures.recognised_text, base64.b64decode(jpeg), seconds=_OCR_SECONDS
        )
        for jpeg in jpegs
    ]
    return "\n".join(texts)
