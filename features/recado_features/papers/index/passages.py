"""From a file to passages that are short enough for the embedder, each with its page."""

import asyncio
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.process.resources import Resources
from recado_core.storage.records import storable
from recado_memory import words
from recado_tools.documents.recognising import Wording, wording_of
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles

from .database import Paper, Passage
from .sources import PaperSource

NO_OCR = "no_ocr"
_PLACE = re.compile(r"\[(?:(Page|Slide) (\d+)(?:, a scan)?|(Sheet) ([^\]\n]{1,40}))\]")
# The local embedder reads about 500 characters. A passage ends with a sentence where it can.
_PASSAGE = re.compile(
    r"(?s).{1,450}\Z|.{150,450}(?:[.!?。]\s|\n\n)|.{150,450}\n|.{1,450}\s|.{1,450}"
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".log")
# Beyond these, a file's passages are found by their words alone.
_MOST_EMBEDDED, _MOST_EMBEDDED_OF_A_TABLE = 2500, 40
_PASSAGES_AT_ONCE = 2000


async def read(
    resources: Resources, source: PaperSource, path: str, stamp: str
) -> tuple[Paper, list[Passage]]:
    """Read a file for the index. One that cannot be read is still found by its name."""
    real, wording, problem, cause, saved_at = source.root / path, Wording("", {}), "", "", 0.0
    try:
        saved_at = real.lstat().st_mtime
        content = await asyncio.to_thread(textfiles.read_bytes, real)
        wording = await wording_of(resources, content, real.name)
    except (Unreadable, ToolError) as error:
        problem, cause = storable(str(error)).rstrip("."), error.key or ""
    except OSError as error:
        problem, cause = error.strerror or "it cannot be opened", "cause_no_permission"
    if wording.lacks_ocr:
        problem, cause = "scans need OCR, which is not installed; read_file shows them", NO_OCR
    paper = Paper(path, stamp, saved_at, problem, cause)
    pieces = await asyncio.to_thread(lambda: [*_pieces(resources, wording)] or [("", 0, "")])
    terms: list[str] = []
    for start in range(0, len(pieces), _PASSAGES_AT_ONCE):
        texts = [text for *_, text in pieces[start : start + _PASSAGES_AT_ONCE]]
        terms += await parse(resources, terms_of, b"", texts=texts, seconds=120)
    terms[0] += " " + " ".join(_terms_of_its_label(paper, pieces[0][2]))
    most = _MOST_EMBEDDED_OF_A_TABLE if path.lower().endswith(_TABLE_SUFFIXES) else _MOST_EMBEDDED
    return paper, [
        Passage(place, start, text, terms[n], _vector_id(paper, text) if text and n < most else "")
        for n, (place, start, text) in enumerate(pieces)
    ]


def terms_of(_: bytes, *, texts: list[str]) -> list[str]:
    """Give the terms to index each text under. This runs in a parser's process."""
    return [" ".join(set(words.terms(text)[0])) for text in texts]


def to_embed(paper: Paper, text: str) -> str:
    """Put the words of a file's name before a passage, which alone may not say what it is about."""
    title = " ".join(re.findall(r"[^\W\d_]{2,}", Path(paper.path).stem)[:10])
    return f"{title}: {' '.join(text.split())}"


def _vector_id(paper: Paper, text: str) -> str:
    """Name a vector by its text, so that an edit embeds only the passages that it changed."""
    return hashlib.sha256(to_embed(paper, text).encode()).hexdigest()[:20]


def _terms_of_its_label(paper: Paper, opening: str) -> list[str]:
    named = words.words(storable(paper.path).removeprefix("received/"))
    return [
        *(stem for word in named for stem in words.stems(word)),
        *words.date_terms(paper.saved_at, opening),
    ]


def _pieces(resources: Resources, wording: Wording) -> Iterator[tuple[str, int, str]]:
    """Yield each passage's place, its offset and its text."""
    text = storable(resources.redact(wording.text))
    marks = list(_PLACE.finditer(text))
    ends = [mark.start() for mark in marks] + [len(text)]
    for mark, end in zip([None, *marks], ends, strict=True):
        place = f"{(mark[1] or mark[3]).lower()} {mark[2] or mark[4]}" if mark else ""
        for passage in _PASSAGE.finditer(text, mark.end() if mark else 0, end):
            if passage[0].strip():
                yield place, passage.start(), passage[0]
        page = int(mark[2] or -1) if mark else 0
        for passage in _PASSAGE.finditer(resources.redact(wording.seen.get(page, ""))):
            yield place, mark.start() if mark else 0, passage[0]
