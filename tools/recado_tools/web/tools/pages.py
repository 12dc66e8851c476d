"""Search the web, and read pages."""

import json
import time
from dataclasses import asdict
from typing import Annotated

from pydantic import BeforeValidator, Field

from recado_core.text.urls import loose
from recado_core.transcript import Mark, Provenance
from recado_tools.context import ToolContext
from recado_tools.tool import Availability, Colour, Effect, ToolError, Traffic, tool
from recado_tools.web import kept
from recado_tools.web.fetch import MOST_URLS, FailedFetch, Page, fetch
from recado_tools.web.kept import Kept
from recado_tools.web.search import Region, search

_READING_ON_SECONDS = 600
_RESULT_CHARS = 20_000  # for all the pages of one call


def _listed(urls: object) -> object:
    """Small models send one URL bare, or the list as a string."""
    if not isinstance(urls, str):
        return urls
    return json.loads(urls) if urls.startswith("[") else [urls]


_Urls = Annotated[list[str], Field(min_length=1, max_length=MOST_URLS), BeforeValidator(_listed)]


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.UNTRUSTED],
    traffic=Traffic(sends=["query"], vouches=True),
    offer=Availability(for_research=True),
)
async def web_search(ctx: ToolContext, query: str) -> str:
    """Search the web. In your answer, link the sources that you use."""
    hits = await search(
        ctx.resources, query, Region.of(ctx.asker.person, ctx.settings, ctx.origin.language)
    )
    snippets = {hit.url: Kept(url=hit.url, title=hit.title, text=hit.snippet) for hit in hits}
    for url, snippet in snippets.items():  # another search may have shown another part of it
        if (old := await kept.get(ctx, url, kept.SNIPPET)) and snippet.text not in old.text:
            snippets[url] = snippet.but(text=f"{snippet.text}\n[…]\n{old.text}"[:_RESULT_CHARS])
        elif old:
            snippets[url] = old
    await kept.keep(ctx, snippets, kept.SNIPPET)
    entries = (f"{n}. {hit.title}\n{hit.url}\n{hit.snippet}" for n, hit in enumerate(hits, 1))
    return "\n\n".join(entry.strip() for entry in entries) or "No results. Try other words."


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.UNTRUSTED],
    traffic=Traffic(opens=lambda urls, **_: urls, vouches=True),
    offer=Availability(for_research=True),
)
async def web_fetch(ctx: ToolContext, urls: _Urls, start: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read web pages or PDFs as Markdown, from character `start`."""
    now = time.time()
    outcomes: dict[str, Page | FailedFetch] = {
        url: Page(old.url, old.title, old.text, old.date)
        for url in urls
        if (old := await kept.get(ctx, url))
        and (now < old.fresh_until or (start and now < old.at + _READING_ON_SECONDS))
    }
    missing = [url for url in urls if url not in outcomes]
    outcomes |= zip(missing, await fetch(ctx.resources, missing), strict=True)
    pages = {url: page for url, page in outcomes.items() if isinstance(page, Page)}
    fresh_until = now + ctx.pages_stay_fresh
    new = {u: Kept(**asdict(p), fresh_until=fresh_until) for u, p in pages.items() if u in missing}
    await kept.keep(ctx, new)
    shares = _shares({url: max(len(page.text) - start, 0) for url, page in pages.items()})
    sections = []
    for url in dict.fromkeys(urls):
        if isinstance(outcome := outcomes[url], FailedFetch):
            # By its place in the list: a URL in this result would count as found.
            sections.append(f"URL {urls.index(url) + 1} was not read: {outcome.reason}.")
            continue
        sections.append(_excerpt(outcome, start, shares[url]))
    read = (address for url, page in pages.items() for address in (url, page.url))
    ctx.learned |= Provenance(urls_retrieved=tuple(map(loose, read)))
    if not pages:
        raise ToolError("\n".join(sections))
    return "\n\n---\n\n".join(sections)


def _shares(lengths: dict[str, int]) -> dict[str, int]:
    """Equal shares of the result. What a short page does not need goes to the longer ones."""
    shares: dict[str, int] = {}
    for url in sorted(lengths, key=lengths.__getitem__):
        even = (_RESULT_CHARS - sum(shares.values())) // (len(lengths) - len(shares))
        shares[url] = min(lengths[url], even)
    return shares


def _excerpt(page: Page, start: int, chars: int) -> str:
    head = f"Source: {page.url}" + (f"\nTitle: {page.title}" if page.title else "")
    head += f"\nDate: {page.date}" if page.date else ""
    total, end = len(page.text), start + chars
    if start >= total:
        return f"{head}\n\n[The text ends at character {total}.]"
    if end >= total:
        return f"{head}\n\n{page.text[start:]}"
    # Between words, so that no link is cut in two.
    end = max(*(page.text.rfind(gap, start + chars // 2, end) for gap in " \n")) + 1 or end
    more = f"[{total - end} more characters. To read on, fetch this URL with start={end}.]"
    return f"{head}\n\n{page.text[start:end]}\n\n{more}"
