"""Pictures for the model: shown to one that sees, and read out by OCR to one that does not."""

import asyncio
import base64
import logging

from recado_core.errors import Unreadable
from recado_core.process.recent import Recent
from recado_core.process.resources import Resources
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.documents import pictures
from recado_tools.parsing.pool import parse

log = logging.getLogger(__name__)

_OCR_SECONDS = 90


async def show(ctx: ToolContext, picture: bytes) -> str:
    """Show the model a picture with this call's result, and give any note. Raises `Unreadable`."""
    view = await parse(ctx.resources, pictures.view, picture)
    for part in view["parts"]:
        await _add(ctx, part)
    return view["note"]


async def show_pages(ctx: ToolContext, pdf: bytes, numbers: list[int]) -> None:
    """Show the model some pages of a PDF. Raises `Unreadable`."""
    for page in await parse(ctx.resources, pictures.pdf_pages, pdf, numbers=numbers):
        await _add(ctx, page)


async def _add(ctx: ToolContext, encoded: str) -> None:
    key = f"{ctx.call}-{len(ctx.images)}"
    ctx.images += (
        await outgoing.keep_image(ctx.settings, ctx.origin, key, base64.b64decode(encoded)),
    )


class _Recognised(Recent):
    """The text of each picture, by its path: each step of a turn sends the same pictures again."""


async def text_in(resources: Resources, path: str) -> str:
    """What is written in a kept picture. Empty if there is nothing, or it cannot be read."""
    if path in (known := resources.get(_Recognised)):
        return str(known[path])
    if not pictures.has_ocr():
        return ""
    try:
        jpeg = await asyncio.to_thread((resources.settings.files_dir / path).read_bytes)
        text = await parse(resources, pictures.recognised_text, jpeg, seconds=_OCR_SECONDS)
    except (Unreadable, FileNotFoundError) as error:
        log.warning("No text could be read in a picture: %s", error)
        text = ""
    known[path] = text = resources.redact(text)
    return text
