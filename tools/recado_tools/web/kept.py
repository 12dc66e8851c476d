"""The pages that an audience has read: to read on in, to check quotes against, and to reuse."""

import asyncio
import time
from pathlib import Path

from pydantic import Field

from recado_core.storage import atomic
from recado_core.storage.caches import Cache
from recado_core.storage.records import Record, Text
from recado_core.text.urls import exact
from recado_tools.context import ToolContext


class Kept(Record):
    url: Text  # after any redirects
    title: Text
    date: str = ""  # its own, in ISO 8601
    text: Text
    at: float = Field(default_factory=time.time)
    fresh_until: float = 0  # until then it is not fetched again


def _wording(file: Path) -> str:
    page = Kept.load(file.read_text("utf-8"))
    return f"{page.url} {page.title} {page.text}"


PAGES = Cache(name="pages", seconds=2 * 86_400, most_bytes=30 * 2**20, wording=_wording)
FETCHED, SHOWN, SNIPPET = "fetched", "shown", "snippet"  # shown: by the browser, or as a transcript


def _file(ctx: ToolContext, url: str, how: str) -> Path:
    name = f"{exact(url.partition('#')[0])}.{how}.json"
    return PAGES.folder(ctx.settings, ctx.origin.audience) / name


async def get(ctx: ToolContext, url: str, how: str = FETCHED) -> Kept | None:
    try:
        return Kept.load(await asyncio.to_thread(_file(ctx, url, how).read_text, "utf-8"))
    except FileNotFoundError:
        return None


async def keep(ctx: ToolContext, pages: dict[str, Kept], how: str = FETCHED) -> None:
    """Keep pages by the address that was asked for.

    Each is also found under the one that it ended at.
    """
    files = {_file(ctx, one, how): page for url, page in pages.items() for one in (url, page.url)}

    def write() -> None:
        for file, page in files.items():
            clean = page.but(text=ctx.resources.redact(page.text))
            atomic.write(file, clean.dump().encode())
        PAGES.trim(PAGES.folder(ctx.settings, ctx.origin.audience))

    await asyncio.to_thread(write)
