"""Documents, from what the model wrote."""

import asyncio
import base64
import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from recado_core.errors import Unreadable
from recado_core.storage.records import storable
from recado_features.documents import FOLDER, made, names, outline, writers
from recado_tools.context import ToolContext
from recado_tools.documents import pictures
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.gates.rule_of_two import with_links_in_sight
from recado_tools.parsing.pool import parse
from recado_tools.tool import Colour, ToolError, tool
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach

_MOST_PICTURES = 30
_Title = Annotated[str, Field(min_length=1, max_length=200)]
_Cell = Annotated[str, Field(max_length=32_000)] | int | FiniteFloat | None
_Rows = Annotated[list[Annotated[list[_Cell], Field(max_length=200)]], Field(max_length=10_000)]


@tool(Colour.GREEN, safe_to_repeat=True, family="documents")
async def make_document(
    ctx: ToolContext,
    title: _Title,
    markdown: Annotated[str, Field(min_length=1, max_length=200_000)],
    kind: Literal["pdf", "docx"] = "pdf",
) -> str:
    """Send a PDF or a Word file, named after `title`. Its Markdown may have tables, and pictures or
    charts from their files as ![caption](path)."""
    writer = writers.pdf if kind == "pdf" else writers.word
    markdown = with_links_in_sight(markdown, ctx.provenance)
    paths = await asyncio.to_thread(lambda: outline.pictures_in(outline.of(markdown)))
    shown, problems = await _pictures(ctx, list(dict.fromkeys(paths)))
    name = names.readable(title, f".{kind}")
    sent = await _make(ctx, name, writer, markdown, title=title, pictures=shown)
    if problems:
        sent += (
            f" These pictures were left out, with only their captions. Say so: {' '.join(problems)}"
        )
    return sent


async def _pictures(ctx: ToolContext, paths: list[str]) -> tuple[writers.Pictures, list[str]]:
    """Read the pictures that a document names, and say why any cannot be."""
    if len(paths) > _MOST_PICTURES:
        raise ToolError(f"a document can hold {_MOST_PICTURES} pictures at most.")
    reach, shown, problems = Reach.of(ctx), {}, []
    for path in paths:
        try:
            if "://" in path:
                raise ToolError("it must be a file, and not an address.")
            content = await asyncio.to_thread(textfiles.read_bytes, reach.resolve(path))
            if kind_of(content, path) is not FileKind.PICTURE:
                raise ToolError("it is no picture.")
            shown[path] = await parse(ctx.resources, pictures.jpeg, content)
        except (ToolError, Unreadable) as error:
            problems.append(f"{path[:200]}: {str(error).rstrip('.')}.")
    return shown, problems


@tool(Colour.GREEN, safe_to_repeat=True, family="documents")
async def make_workbook(
    ctx: ToolContext,
    title: _Title,
    sheets: Annotated[dict[str, _Rows], Field(min_length=1, max_length=20)],
) -> str:
    """Send an Excel file. `sheets` has each name's rows, the header first. Give numbers as numbers
    and dates as 2026-01-31. Formulas stay text, so work totals out."""
    return await _make(ctx, names.readable(title, ".xlsx"), writers.workbook, json.dumps(sheets))


async def _make(
    ctx: ToolContext, name: str, writer: Callable[..., str], source: str, **options: Any
) -> str:
    clean = ctx.resources.redact(storable(source)).encode()
    try:
        content = await parse(ctx.resources, writer, clean, seconds=60, **options)
    except Unreadable as error:
        raise ToolError(f"the file could not be made from that: {error}.") from None
    return await made.hand_over(ctx, FOLDER, name, base64.b64decode(content))
