"""A PDF's text, page by page. This runs in a parser's process."""

import io
import re
from typing import Any, TypedDict

from recado_core.errors import Unreadable

SCANNED_PAGE = re.compile(r"\[Page (\d+), a scan\]")
_STAMP_CHARS = 60  # a scanning app may add its name to each page, as text
# A browser prints a header and a footer around a page that is one large picture.
_MARGIN_CHARS, _LARGE_PIXELS = 400, 300_000


class Pdf(TypedDict):
    title: str
    date: str
    text: str
    only_scans: bool


def read(data: bytes, longest: int) -> Pdf:
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable.of("cause_password")
    pages, size, written = [], 0, False
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text().strip()
        drawn = len(page.images) if text else page.get_contents() is not None
        if drawn and len(text) < (_MARGIN_CHARS if _has_large_picture(page) else _STAMP_CHARS):
            pages.append(f"[Page {number}, a scan]\n{text}".strip())
        elif text:
            pages.append(f"[Page {number}]\n{text}")
        written |= bool(text)
        if (size := size + len(text) + 20) > longest:
            break
    if not pages:
        raise Unreadable.of("cause_no_text")
    about = reader.metadata
    made = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", str((about and about.creation_date_raw) or ""))
    return Pdf(
        title=" ".join(str((about and about.title) or "").split())[:200],
        date="-".join(made.groups()) if made else "",
        text="\n\n".join(pages),
        only_scans=not written,
    )


def _has_large_picture(page: Any) -> bool:
    """Say whether a page has a large picture, by its stated size, since decoding each picture would
    be slow.
    """
    resources = page["/Resources"]  # a page that draws a picture has some
    held = resources["/XObject"].values() if "/XObject" in resources else ()
    pictures = (one for one in (ref.get_object() for ref in held) if "/Width" in one)
    return any(one["/Width"] * one["/Height"] >= _LARGE_PIXELS for one in pictures)
