"""Read, list, search and send files."""

import asyncio
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.transcript import Mark, Provenance
from recado_tools import outgoing, seeing
from recado_tools.context import ToolContext
from recado_tools.documents.kinds import DOCUMENTS, FileKind, kind_of
from recado_tools.documents.notation import NOT_SHOWN
from recado_tools.documents.pdf.reading import SCANNED_PAGE
from recado_tools.documents.reading import held_in, text_of
from recado_tools.parsing.pool import parse
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool
from recado_tools.workspace import foreign_files, grepping, textfiles
from recado_tools.workspace.paths import Reach

PAGE_CHARS = 20_000
_SCANS_AT_ONCE = 4
MOST_ENTRIES = 300
_MOST_FILES = 50_000
_MOST_NAMED = 10
SEARCH_SECONDS = 10
LARGEST_SENT = 50 * 2**20
_NOT_SEARCHED = {".git", ".venv", "node_modules", "__pycache__"}


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    offer=Availability(for_research=True),
)
async def read_file(ctx: ToolContext, path: str, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read a file of any kind, from a character offset, or look at a picture."""
    reach = Reach.of(ctx)
    real = reach.resolve(path)
    name, is_attached = real.name, real.parent.is_file()
    real = reach.resolve(str(real.parent)) if is_attached else real
    content = await asyncio.to_thread(textfiles.read_bytes, real)
    try:
        if is_attached:
            page = await _part_of(ctx, content, real.name, name, offset)
        else:
            page = await _page_of(ctx, content, name, offset)
    except Unreadable as error:
        raise ToolError(f"{path} cannot be read:  {error}.") from None
    ctx.learned |= Provenance(files_read={str(real): textfiles.checksum(content)})
    note_source(ctx, reach, real)
    return page


async def _part_of(ctx: ToolContext, content: bytes, holder: str, name: str, offset: int) -> str:
    """Read a file that another holds, or look at a PDF's page."""
    if name.isdecimal() and kind_of(content, holder) is FileKind.PDF:
        await seeing.show_pages(ctx, content, [int(name)])
        return "The page follows as a picture."
    if (held := await held_in(ctx.resources, content, holder, name)) is None:
        raise ToolError(f"{holder} is a file, and has no attachment named {name}.")
    return await _page_of(ctx, held, name, offset)


async def _page_of(ctx: ToolContext, content: bytes, name: str, offset: int) -> str:
    if (kind := kind_of(content, name)) is FileKind.PICTURE:
        return f"The picture follows. {await seeing.show(ctx, content)}".strip()
    text, end = (
        ctx.resources.redact(await text_of(ctx.resources, content, name)),
        offset + PAGE_CHARS,
    )
    scans = list(SCANNED_PAGE.finditer(text, offset, end)) if kind is FileKind.PDF else []
    if len(scans) > _SCANS_AT_ONCE:
        end = scans[_SCANS_AT_ONCE].start()
    page = text[offset:end] or "(nothing here)"
    if scans:
        await seeing.show_pages(ctx, content, [int(one[1]) for one in scans[:_SCANS_AT_ONCE]])
        page += "\n[The scanned pages follow as pictures, in order.]"
    if kind is FileKind.PDF and re.search(r"(?i)not shown|\[Attached: ", page):
        page += "\n[To see a page or an attachment, add / and its number or name to the path.]"
    elif kind in DOCUMENTS and f"{NOT_SHOWN}the picture" in page:
        page += "\n[To see a picture, add / and its name to the path.]"
    if end < len(text):
        page += f"\n[{len(text) - end} more characters: read again with offset={end}]"
    return page


def note_source(ctx: ToolContext, reach: Reach, real: Path) -> None:
    """A third party's text stays so, however long ago it came."""
    if reach.is_foreign(real) or foreign_files.holds(ctx, reach, real):
        ctx.learned |= Provenance(marks=frozenset([Mark.UNTRUSTED]))


@tool(Colour.GREEN, safe_to_repeat=True)
async def send_file(ctx: ToolContext, path: str) -> str:
    """Send a file to this chat."""
    real = Reach.of(ctx).resolve(path)
    if not (content := await asyncio.to_thread(textfiles.read_bytes, real, LARGEST_SENT)):
        raise ToolError(f"{path} is empty.")
    await outgoing.send(ctx, real.name, content)
    return "It is on its way."


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    offer=Availability(for_research=True),
)
async def list_files(ctx: ToolContext, path: str = ".") -> str:
    """List a folder."""
    reach = Reach.of(ctx)
    listing = await asyncio.to_thread(_listing, reach, folder := reach.resolve(path))
    if listing:
        note_source(ctx, reach, folder)  # whoever sent a file chose its name
    return listing or "(empty)"


def _listing(reach: Reach, folder: Path) -> str:
    entries = sorted(e for e in folder.iterdir() if reach.allows(Path(os.path.realpath(e))))
    lines = [
        f"{entry.name}/" if entry.is_dir() else f"{entry.name} ({entry.lstat().st_size} bytes)"
        for entry in entries[:MOST_ENTRIES]
    ]
    if folder == reach.workspace:
        lines += [f"{name}/ (shared)" for name, at in reach.shared.items() if any(at.glob("*"))]
    if len(entries) > MOST_ENTRIES:
        lines.append(f"[and {len(entries) - MOST_ENTRIES} more]")
    return "\n".join(lines)


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    offer=Availability(for_research=True),
)
async def grep(ctx: ToolContext, pattern: str, path: str = ".") -> str:
    """Find lines by a regular expression, in a file or a folder. (?i) ignores case."""
    reach = Reach.of(ctx)
    if not (start := reach.resolve(path)).exists():
        raise ToolError(f"{path} does not exist.")
    paths = await asyncio.to_thread(lambda: list(map(str, islice(walk(reach, start), _MOST_FILES))))
    options = {"pattern": pattern, "paths": paths, "limit": SEARCH_SECONDS}
    try:
        found, unread, late = await parse(
            ctx.resources, grepping.search, b"", seconds=SEARCH_SECONDS + 30, **options
        )
    except Unreadable as error:
        raise ToolError(f"{error}.") from None
    lines = []
    for real, number, line in found:
        note_source(ctx, reach, Path(real))
        name, line = reach.show(Path(real)), ctx.resources.redact(line)[:300]
        lines.append(f"{name}:{number}: {line}")
    lines = lines or ["No matches."]
    for real, reason in unread[:_MOST_NAMED]:
        note_source(ctx, reach, Path(real))
        lines.append(f"[{reach.show(Path(real))} was not searched: {reason}]")
    if len(unread) > _MOST_NAMED:
        lines.append(f"[{len(unread) - _MOST_NAMED} more files were not searched]")
    if late:
        lines.append(f"[stopped after {SEARCH_SECONDS} s: narrow the search]")
    elif len(found) >= grepping.MOST_MATCHES or len(paths) == _MOST_FILES:
        lines.append("[stopped here: narrow the search]")
    return "\n".join(lines)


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
