"""Read, list, search and send files."""

import asyncio
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import regex
from pydantic import Field

from recado_core.transcript import Mark, Provenance
from recado_tools import outgoing, textfiles
from recado_tools.context import ToolContext
from recado_tools.documents.reading import text_of
from recado_tools.parsing.errors import Unreadable
from recado_tools.paths import Reach
from recado_tools.tool import Colour, ToolError, tool

PAGE_CHARS = 20_000
MOST_ENTRIES = 300
MOST_MATCHES = 100
SEARCH_SECONDS = 10
LARGEST_SENT = 50 * 2**20
_NOT_SEARCHED = {".git", ".venv", "node_modules", "__pycache__"}


@tool(Colour.GREEN, safe_to_repeat=True, marks=[Mark.PRIVATE])
async def read_file(ctx: ToolContext, path: str, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read a text, PDF, Word or Excel file, from a character offset."""
    reach = Reach.of(ctx)
    real = reach.resolve(path)
    content = await asyncio.to_thread(textfiles.read_bytes, real)
    try:
        text = await text_of(ctx.resources, content, real.name)
    except Unreadable as error:
        raise ToolError(f"{path} is not a text file that can be read: {error}.") from None
    ctx.learned |= Provenance(files_read={str(real): textfiles.digest(content)})
    note_source(ctx, reach, real)
    end = offset + PAGE_CHARS
    page = text[offset:end] or "(nothing here)"
    if end < len(text):
        page += f"\n[{len(text) - end} more characters: read again with offset={end}]"
    return page


def note_source(ctx: ToolContext, reach: Reach, real: Path) -> None:
    """A third party's text stays so, however long ago it came."""
    if reach.is_foreign(real):
        ctx.learned |= Provenance(marks=frozenset([Mark.UNTRUSTED]))


@tool(Colour.GREEN, safe_to_repeat=True)
async def send_file(ctx: ToolContext, path: str) -> str:
    """Send a file to this chat."""
    real = Reach.of(ctx).resolve(path)
    if not (content := await asyncio.to_thread(textfiles.read_bytes, real, LARGEST_SENT)):
        raise ToolError(f"{path} is empty.")
    await outgoing.send(ctx, real.name, content)
    return "It is on its way."


@tool(Colour.GREEN, safe_to_repeat=True, marks=[Mark.PRIVATE])
async def list_files(ctx: ToolContext, path: str = ".") -> str:
    """List a folder."""
    reach = Reach.of(ctx)
    return await asyncio.to_thread(_listing, reach, reach.resolve(path))


def _listing(reach: Reach, folder: Path) -> str:
    entries = sorted(e for e in folder.iterdir() if reach.allows(Path(os.path.realpath(e))))
    lines = [
        f"{entry.name}/" if entry.is_dir() else f"{entry.name} ({entry.lstat().st_size} bytes)"
        for entry in entries[:MOST_ENTRIES]
    ]
    if len(entries) > MOST_ENTRIES:
        lines.append(f"[and {len(entries) - MOST_ENTRIES} more]")
    return "\n".join(lines) or "(empty)"


@tool(Colour.GREEN, safe_to_repeat=True, marks=[Mark.PRIVATE])
async def grep(ctx: ToolContext, pattern: str, path: str = ".") -> str:
    """Find lines by a regular expression, in a file or a folder. (?i) ignores case."""
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise ToolError(f"the pattern is not valid: {error}") from None
    reach = Reach.of(ctx)
    start = reach.resolve(path)
    if not start.exists():
        raise ToolError(f"{path} does not exist.")
    found = await asyncio.to_thread(_search, reach, start, compiled)
    for line in found.split("\n"):
        note_source(ctx, reach, reach.workspace / line.partition(":")[0])
    return found


def _search(reach: Reach, start: Path, pattern: "regex.Pattern[str]") -> str:
    deadline, found = time.monotonic() + SEARCH_SECONDS, []
    try:
        for path in walk(reach, start):
            try:
                file = textfiles.decode(textfiles.read_bytes(path))
            except (ToolError, PermissionError) as error:
                found.append(f"[{reach.show(path)} was not searched: {error}]")
                continue
            for number, line in enumerate(file.text.split("\n") if file else [], 1):
                left = max(deadline - time.monotonic(), 0)
                if pattern.search(line, timeout=left, concurrent=True):
                    found.append(f"{reach.show(path)}:{number}: {line[:300]}")
                if len(found) >= MOST_MATCHES:
                    return "\n".join([*found, "[stopped here: narrow the search]"])
                if not left:
                    raise TimeoutError
    except TimeoutError:
        found.append(f"[stopped after {SEARCH_SECONDS} s: narrow the search]")
    return "\n".join(found) or "No matches."


def walk(reach: Reach, start: Path) -> Iterator[Path]:
    """The files in reach under `start`. Symlinks are not followed."""
    if start.is_file():
        yield start
    for folder, folders, names in os.walk(start):
        folders[:] = sorted(
            name
            for name in folders
            if name not in _NOT_SEARCHED and reach.allows(Path(folder, name))
        )
        for path in (Path(folder, name) for name in sorted(names)):
            if path.is_file() and not path.is_symlink() and reach.allows(path):
                yield path
