"""The text of any file that has some."""

import asyncio
import base64
from collections.abc import Callable

from recado_core.errors import Unreadable
from recado_core.process.resources import Resources
from recado_tools.documents import open_documents, packages, saved_items, slides
from recado_tools.documents.excel.reading import workbook_text
from recado_tools.documents.kinds import DOCUMENTS, FileKind, kind_of
from recado_tools.documents.pdf import reading as pdfs
from recado_tools.documents.word.reading import word_text
from recado_tools.formats import mail
from recado_tools.parsing.pool import parse
from recado_tools.workspace import textfiles

READERS = {
    FileKind.PDF: pdfs.pdf_text,
    FileKind.WORD: word_text,
    FileKind.EXCEL: workbook_text,
    FileKind.SLIDES: slides.slides_text,
    FileKind.OPEN_DOCUMENT: open_documents.open_document_text,
    FileKind.MAIL: saved_items.mail_text,
    FileKind.CALENDAR: saved_items.calendar_text,
}
_HOLDERS: dict[FileKind, Callable[..., str | None]] = {
    **dict.fromkeys(DOCUMENTS, packages.member),
    FileKind.PDF: pdfs.attachment,
    FileKind.MAIL: mail.attachment,
}
_INSTEAD = {
    FileKind.PICTURE: "it is a picture; use read_file",
    FileKind.RECORDING: "it is a recording, which is transcribed only when the person sends it",
    FileKind.SQLITE: "it is a database; use query_sql",
}
_KEPT_CHARS = 4_000_000


class _Parsed:
    """The latest documents' text by their digest, so that reading on does not parse them again."""

    def __init__(self, _: Resources) -> None:
        self.texts: dict[str, str] = {}

    def keep(self, digest: str, text: str) -> None:
        self.texts[digest] = text
        while sum(len(one) + 200 for one in self.texts.values()) > _KEPT_CHARS:
            del self.texts[next(iter(self.texts))]

    async def close(self) -> None:
        self.texts.clear()


async def text_of(resources: Resources, content: bytes, name: str) -> str:
    """Read a document as text. Raises `Unreadable`."""
    if (kind := kind_of(content, name)) in _INSTEAD:
        raise Unreadable(_INSTEAD[kind])
    if kind is FileKind.TEXT:
        if (file := await asyncio.to_thread(textfiles.decode, content)) is None:
            raise Unreadable.of("cause_damaged")
        return file.text
    parsed, digest = resources.get(_Parsed), await asyncio.to_thread(textfiles.checksum, content)
    text = parsed.texts.pop(digest, None) or await parse(resources, READERS[kind], content)
    parsed.keep(digest, text)
    return text


async def held_in(resources: Resources, content: bytes, holder: str, name: str) -> bytes | None:
    """Give a file that a mail or a document holds, if it has one of that name. Raises `Unreadable`."""
    if (kind := kind_of(content, holder)) not in _HOLDERS:
        return None
    encoded = await parse(resources, _HOLDERS[kind], content, name=name)
    return None if encoded is None else base64.b64decode(encoded)
