"""Searching files for a pattern. It runs in a parser's process, since a pattern can cost anything."""

import contextlib
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import regex

from recado_core.errors import Unreadable
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles

MOST_MATCHES = 100
_PATTERN_MB = 32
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
) -> tuple[list[tuple[str, int, str]], bool]:
    """Give each match as a path, a line's number and the line; and whether the time ran out.

    A file that cannot be read has the number 0, and the reason.
    """
    try:
        with _little_memory():
            compiled = regex.compile(pattern, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError) as error:
        raise Unreadable(f"the pattern is not valid: {error}") from None
    except MemoryError:
        raise Unreadable("the pattern is too large. Use smaller counts") from None
    deadline, found = time.monotonic() + limit, list[tuple[str, int, str]]()
    try:
        for path in paths:
            try:
                file = textfiles.decode(textfiles.read_bytes(Path(path)))
            except (ToolError, PermissionError) as error:
                found.append((path, 0, str(error)))
                continue
            for number, line in enumerate(file.text.split("\n") if file else [], 1):
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                if compiled.search(line, timeout=left):
                    found.append((path, number, line[:_LINE_CHARS]))
                if len(found) >= MOST_MATCHES:
                    return found, False
    except TimeoutError:
        return found, True
    return found, False
