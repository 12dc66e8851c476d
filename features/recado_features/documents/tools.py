"""Documents, from what the model wrote."""

import base64
import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from recado_core.errors import Unreadable
from recado_core.storage.records import storable
from recado_features.documents import FOLDER, made, names, outline, writers
from recado_tools.context import ToolContext
from recado_tools.gates.rule_of_two import with_links_in_sight
from recado_tools.parsing.pool import parse
from recado_tools.tool import Colour, ToolError, tool

_NO_PICTURES = " Its pictures were left out, with only their captions in their place: say so."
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
    """Send a PDF or a Word file, named after `title`. Its Markdown may have tables, but no pictures."""
    writer = writers.pdf if kind == "pdf" else writers.word
    markdown = with_links_in_sight(markdown, ctx.provenance)
    sent = await _make(ctx, names.readable(title, f".{kind}"), writer, markdown, title=title)
    return sent + _NO_PICTURES * outline.pictures_in(markdown)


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
