"""SQL on CSV, Excel and SQLite files; a calculator; ranked search of files."""

import asyncio
import itertools
import time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.transcript import Mark
from recado_tools.context import ToolContext
from recado_tools.documents import calculator, querying
from recado_tools.documents.ranking import best_passages
from recado_tools.documents.reading import text_of
from recado_tools.parsing.pool import parse
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.tools.reading import note_source, walk

_SEARCH_SECONDS = 30
_MOST_FILES = 5000
_MOST_BYTES = 50 * 2**20


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    family="data",
    offer=Availability(for_research=True),
)
async def query_sql(
    ctx: ToolContext,
    paths: Annotated[list[str], Field(min_length=1, max_length=8)],
    sql: Annotated[str, Field(max_length=20_000)] = "",
    decimal: Literal[".", ","] | None = None,
) -> str:
    """Run one read-only SQLite query over CSV, Excel or SQLite files. With no `sql`, it shows the
    tables. `decimal` settles numbers such as 1.234."""
    return (await querying.query(ctx, paths, sql, decimal))["text"]


@tool(
    Colour.GREEN,
    effect=Effect.READS,
    safe_to_repeat=True,
    family="data",
    offer=Availability(everyday=True),
)
async def calculate(ctx: ToolContext, expression: Annotated[str, Field(max_length=2000)]) -> str:
    """Work out an arithmetic expression, such as round(1200 * 1.035**5, 2)."""
    return await asyncio.to_thread(calculator.evaluate, expression)


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    family="data",
    offer=Availability(for_research=True),
)
async def search_files(ctx: ToolContext, query: str, path: str = ".") -> str:
    """Find the passages that best match some words, in the documents of a folder."""
    reach = Reach.of(ctx)
    if not (start := reach.resolve(path)).exists():
        raise ToolError(f"{path} does not exist.")
    files = await asyncio.to_thread(list, itertools.islice(walk(reach, start), _MOST_FILES + 1))
    texts, unread = await _texts(ctx, reach, files[:_MOST_FILES])
    sizes = [(name, len(text)) for name, text in texts.items()]
    options = {"query": query, "files": sizes, "limit": _SEARCH_SECONDS}
    try:
        passages, done = await parse(
            ctx.resources,
            best_passages,
            b"".join(texts.values()),
            seconds=3 * _SEARCH_SECONDS,
            **options,
        )
    except Unreadable as error:
        raise ToolError(f"the search failed: {error}. Search a smaller folder.") from None
    found = []
    for name, offset, text in passages:
        note_source(ctx, reach, reach.workspace / name)
        found.append(f"{name}, offset {offset}:\n{text.strip()}")
    notes = [f"[Stopped after {done} files: search a smaller folder.]"] * (done < len(files))
    if unread:
        notes.append(f"[{len(unread)} files have no text to search: {', '.join(unread[:10])}]")
    return "\n\n".join([*(found or ["No matches."]), *notes])


async def _texts(
    ctx: ToolContext, reach: Reach, files: list[Path]
) -> tuple[dict[str, bytes], list[str]]:
    """Read as many files as there is time and room for, and name those with no text."""
    texts, unread, size, deadline = {}, [], 0, time.monotonic() + _SEARCH_SECONDS
    for real in files:
        if size > _MOST_BYTES or time.monotonic() > deadline:
            break
        try:
            content = await asyncio.to_thread(textfiles.read_bytes, real)
            text = await text_of(ctx.resources, content, real.name)
        except (ToolError, Unreadable, PermissionError):
            unread.append(reach.show(real))
            note_source(ctx, reach, real)
            text = ""  # its name can still match
        texts[reach.show(real)] = kept = ctx.resources.redact(text).encode(errors="replace")
        size += len(kept)
    return texts, unread
