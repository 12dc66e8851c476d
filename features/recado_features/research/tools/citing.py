"""Check a claim against a page's own words."""

import asyncio
from typing import Annotated

from pydantic import Field

from recado_features.research.citing import figures, findings, quotes
from recado_features.research.citing.findings import FOUND, Finding
from recado_tools.context import ToolContext
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool
from recado_tools.web import kept

_FEWEST_LETTERS = 5


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    family="citing",
    offer=Availability(for_research=True),
)
async def cite(
    ctx: ToolContext,
    url: str,
    quote: Annotated[str, Field(max_length=1000)],
    claim: Annotated[str, Field(min_length=1, max_length=500)],
) -> str:
    """Record a claim, with the exact words that support it on a page or search result that you
    have read. The quote must hold each of the claim's figures and dates."""
    if sum(map(str.isalnum, quote)) < _FEWEST_LETTERS:
        raise ToolError("the quote is too short to show anything. Give its whole sentence.")
    read = {how: await kept.get(ctx, url, how) for how in (kept.FETCHED, kept.SHOWN, kept.SNIPPET)}
    if not any(read.values()):
        raise ToolError("that page has not been read. Fetch it, or give the URL as you got it.")
    for how, page in read.items():
        if page and (place := await asyncio.to_thread(quotes.find, quote, page.text)) is not None:
            finding = Finding(
                url=page.url,
                asked_as=url,
                title=page.title,
                date=page.date,
                quote=quotes.without_markup(quote).strip('"“” '),
                claim=" ".join(claim.split()),
                page=place,
                snippet=how == kept.SNIPPET,
                read_at=page.at,
            )
            return await _record(ctx, finding)
    raise ToolError("the quote was not found on that page. Copy one unbroken passage exactly.")


async def _record(ctx: ToolContext, finding: Finding) -> str:
    if lacking := figures.missing(finding.claim, finding.quote):
        raise ToolError(
            f"flagged: the claim has {', '.join(lacking)}, and the quote does not. "
            "Correct the claim, or quote the passage that has it."
        )
    await findings.save(ctx.settings, ctx.origin.audience, finding)
    where = ", in a search snippet only" * finding.snippet
    return f"{FOUND}{where}. If the quote bears this claim out, put [#{finding.id}] after it."
