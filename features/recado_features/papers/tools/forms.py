"""Filling in a PDF form."""

import asyncio
import base64
from pathlib import Path
from typing import Annotated

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.transcript import Mark
from recado_features.documents import FOLDER, made, names
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.documents import pictures
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.parsing.pool import parse
from recado_tools.tool import Colour, ToolError, tool
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.tools.reading import note_source

from ..forms import filling

_MOST_PICTURES = 6


@tool(Colour.GREEN, safe_to_repeat=True, marks=[Mark.PRIVATE], family="documents")
async def fill_form(
    ctx: ToolContext,
    path: str,
    values: Annotated[dict[str, filling.Answer], Field(max_length=1000)],
) -> str:
    """Fill in a copy of a PDF form, and send it with a picture to check. `values` has each field's
    name, as read_file shows it, with its answer: true or false for a tick box."""
    reach = Reach.of(ctx)
    content = await asyncio.to_thread(textfiles.read_bytes, real := reach.resolve(path))
    note_source(ctx, reach, real)
    answers = {
        name: ctx.resources.redact(one) if isinstance(one, str) else one
        for name, one in values.items()
    }
    try:
        if kind_of(content, real.name) is not FileKind.PDF:
            raise Unreadable("it is not a PDF")
        filled = await parse(ctx.resources, filling.fill, content, values=answers)
        pdf, pages = base64.b64decode(filled["pdf"]), filled["pages"][:_MOST_PICTURES]
        jpegs = await parse(ctx.resources, pictures.pdf_pages, pdf, numbers=pages)
    except Unreadable as error:
        raise ToolError(f"{path} was not filled in: {error}") from None
    suffix = f" ({ctx.label('form_filled')})"
    name = names.readable(real.stem.removesuffix(suffix) + suffix, ".pdf")
    result = [await made.hand_over(ctx, FOLDER, name, pdf)]
    for number, jpeg in zip(pages, jpegs, strict=True):
        await outgoing.send(ctx, f"{Path(name).stem} {number}.jpg", base64.b64decode(jpeg))
    result.append(f"They also got a picture of page {', '.join(map(str, pages))}, to check.")
    if unseen := filled["pages"][_MOST_PICTURES:]:
        result.append(f"Ask them to check page {', '.join(map(str, unseen))} in the file.")
    if filled["empty"]:
        result.append(f"Tell them that these fields are still empty: {', '.join(filled['empty'])}")
    else:
        result.append("No field is empty.")
    return " ".join(result)
