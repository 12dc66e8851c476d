"""A YouTube video's details and transcript."""

import asyncio
from typing import Annotated

from pydantic import Field

from recado_core.text.urls import loose
from recado_core.transcript import Mark, Provenance
from recado_tools.context import ToolContext
from recado_tools.tool import Availability, Colour, Effect, ToolError, Traffic, tool
from recado_tools.web import kept, youtube

_PAGE_CHARS = 20_000


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.UNTRUSTED],
    family="youtube",
    traffic=Traffic(opens=lambda url, **_: [url]),
    offer=Availability(for_research=True),
)
async def youtube_video(
    ctx: ToolContext, url: str, language: str = "", start: Annotated[int, Field(ge=0)] = 0
) -> str:
    """Get a video's details, and its transcript from character `start`. Give the link as you got
    it. `language` is a code, such as es."""
    video, base = youtube.video_id(url), ctx.settings.youtube_url.rstrip("/")
    found = await asyncio.to_thread(youtube.look_up, base, video, [language, ctx.origin.language])
    if not (found.details or found.transcript):
        raise ToolError(f"{found.problem}.")
    link = f"https://www.youtube.com/watch?v={video}"
    ctx.learned |= Provenance(urls_retrieved=(loose(url), loose(link)))
    whole = kept.Kept(url=link, title=found.details.get("Title", ""), text=found.transcript)
    await kept.keep(ctx, {url: whole}, kept.SHOWN)
    end = start + _PAGE_CHARS
    page = (
        f"There is no transcript: {found.problem}."
        if found.problem
        else found.transcript[start:end]
    )
    if end < len(found.transcript):
        page += f"\n[{len(found.transcript) - end} more characters: call again with start={end}]"
    return "\n".join(
        [link, *(f"{name}: {value}" for name, value in found.details.items()), "", page]
    )
