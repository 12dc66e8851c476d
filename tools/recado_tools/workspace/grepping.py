"""Searching files for a pattern. It runs in a parser's process, since a pattern can cost anything."""

import contextlib
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import regex

from recado_core.errors import Unreadable
from recado_tools.documents.kinds import DOCUMENTS, FileKind, kind_of
from recado_tools.documents.pdf.reading import SCANNED_PAGE
from recado_tools.documents.reading import READERS
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles

MOST_MATCHES = 100
_PATTERN_MB = 32
_OF_SCANS = "some or all of it is a picture; use search_files"
_LINE_CHARS = 5000  # far more than is shown, so that a secret at the cut can still be removed


@contextlib.contextmanager
def _little_memory() -> Iterator[None]:
    before = resource.getrlimit(resource.RLIMIT_DATA)
    if sys.platform == "linux":  # macOS refuses to limit memory
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + _PATTERN_MB * 2**20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def search(
    _: bytes, pattern: str, paths: list[str], limit: float
) -> tuple[list[tuple[str, int, str]], list[tuple[str, str]], bool]:
    """Search text files and documents.

    Give each match as a path, a line's number and the line; each file that was not searched, with
    the reason; and whether the time ran out.
    """
    try:
        with _little_memory():
            compiled = regex.compile(pattern, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError) as error:
        raise Unreadable(f"the pattern is not valid: {error}") from None
    except MemoryError:
        raise Unreadable("the pattern is too large. Use smaller counts") from None
    deadline = time.monotonic() + limit
    found: list[tuple[str, int, str]] = []
    unread: list[tuple[str, str]] = []
    try:
        for path in paths:
            text, reason = _text_of(Path(path))
            if reason:
                unread.append((path, reason))
            for number, line in enumerate(text.split("\n"), 1):
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                if text and compiled.search(line, timeout=left):
                    found.append((path, number, line[:_LINE_CHARS]))
                if len(found) >= MOST_MATCHES:
                    return found, unread, False
    except TimeoutError:
        return found, unread, True
    return found, unread, False


def _text_of(real: Path) -> tuple[str, str]:
    """Give a file's text, and the reason if that is not all that it says."""
    try:
        content = textfiles.read_bytes(real)
        kind = kind_of(content, real.name)
        if kind in (*DOCUMENTS, FileKind.MAIL):
            text = READERS[kind](content)
            return text, _OF_SCANS if SCANNED_PAGE.search(text) else ""
    except (ToolError, Unreadable, PermissionError) as error:
        return "", str(error)
    except Exception as error:  # noqa: BLE001 - a damaged file can make a reader raise anything
        return "", f"it could not be read ({type(error).__name__})"
    if kind in (FileKind.TEXT, FileKind.CALENDAR) and (file := textfiles.decode(content)):
        return file.text, ""
    return "", _OF_SCANS if kind is FileKind.PICTURE else "it is not text"
