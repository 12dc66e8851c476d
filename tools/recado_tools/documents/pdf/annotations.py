"""What people add to a page: notes, links, stamps and marks on its text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from recado_tools.documents.pdf import pieces
from recado_tools.documents.pdf.fields import annotations_on, entry_of, written
from recado_tools.documents.pdf.pieces import Box, Letter

_ON_TEXT = {
    "/Link": "Link",
    "/Highlight": "Highlighted",
    "/Underline": "Underlined",
    "/Squiggly": "Underlined",
    "/StrikeOut": "Struck out",
    "/Redact": "Marked for removal",
}
_WORDS = {"/Text": "Note", "/FreeText": "Written on the page", "/Caret": "Inserted"}
_READ_ELSEWHERE = ("/Widget", "/Popup")


def described(page: Any, letters: Sequence[Letter]) -> Iterator[str]:
    """Yield a line for each annotation on a pypdf page."""
    for entry in annotations_on(page):
        if (kind := written(entry_of(entry, "/Subtype"))) in _READ_ELSEWHERE:
            continue
        said = _target(entry) if kind == "/Link" else _contents(entry)
        if kind == "/Link" and not said:
            continue  # it leads within the document
        heading = _ON_TEXT.get(kind) or _WORDS.get(kind) or f"{kind[1:]} mark, not shown"
        if kind in _ON_TEXT:
            boxes = _boxes(entry)
            under = (one for one in letters if any(b.holds_middle_of(one.box) for b in boxes))
            heading += f' "{words}"' if (words := pieces.text_of(under)) else ""
        if author := written(entry_of(entry, "/T")):
            heading += f", by {author}"
        yield f"[{heading}: {said}]" if said else f"[{heading}]"


def strike_lines(page: Any) -> Iterator[Box]:
    for entry in annotations_on(page):
        if entry_of(entry, "/Subtype") == "/StrikeOut":
            yield from _boxes(entry)


def _boxes(entry: Any) -> list[Box]:
    corners = list(entry_of(entry, "/QuadPoints") or entry["/Rect"])
    return [Box.around(corners[start : start + 8]) for start in range(0, len(corners) - 3, 8)]


def _target(entry: Any) -> str:
    action = entry_of(entry, "/A") or {}
    return written(entry_of(action, "/URI")) or _file_name(entry_of(action, "/F"))


def _contents(entry: Any) -> str:
    plain = written(entry_of(entry, "/Contents"))
    rich = re.sub(r"<[^>]*>", " ", written(entry_of(entry, "/RC")))
    stamp = written(entry_of(entry, "/Name"))[1:] if entry["/Subtype"] == "/Stamp" else ""
    return " ".join(f"{plain or rich or stamp} {_file_name(entry_of(entry, '/FS'))}".split())


def _file_name(file: Any) -> str:
    return written(entry_of(file, "/F") if isinstance(file, dict) else file)
