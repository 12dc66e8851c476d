"""Hacker News, GitHub's trending repositories and READMEs, RSS and Atom feeds."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from pydantic import Field

from recado_core.text.urls import loose
from recado_core.transcript import Mark, Provenance
from recado_features.digest.sources import github
from recado_features.digest.sources import hacker_news as hn
from recado_memory.trimming import clip
from recado_tools.context import ToolContext
from recado_tools.tool import Availability, Colour, Effect, Traffic, tool
from recado_tools.web import feeds
from recado_tools.web.errors import WebError
from recado_tools.web.story import Story

_Count = Annotated[int, Field(ge=1, le=30)]
_README_CHARS = 15_000
_reader = partial(
    tool,
    Colour.GREEN,
    safe_to_repeat=True,
    marks=[Mark.UNTRUSTED],
    traffic=Traffic(vouches=True),
    offer=Availability(for_research=True),
    effect=Effect.READS,
    family="news",
)


def _entry(story: Story) -> str:
    day = f"{datetime.fromtimestamp(story.at, UTC):%Y-%m-%d}" if story.at else ""
    return "\n".join(filter(None, [story.title, story.url, day, story.facts, story.about[:400]]))


def _listed(stories: Iterable[Story]) -> str:
    entries = (f"{number}. {_entry(story)}" for number, story in enumerate(stories, 1))
    return "\n\n".join(entries) or "There is nothing."


@_reader()
async def hacker_news(ctx: ToolContext, listing: hn.Listing = "top", count: _Count = 10) -> str:
    """List Hacker News's stories."""
    return _listed(await hn.stories(ctx.resources, listing, count))


@_reader(traffic=Traffic(sends=["language"], vouches=True))
async def github_trending(
    ctx: ToolContext,
    days: Annotated[int, Field(ge=1, le=365)] = 7,
    language: str = "",
    count: _Count = 10,
) -> str:
    """List the most starred repositories made in the last `days`."""
    stories, complete = await github.trending(ctx.resources, days, language, count)
    return _listed(stories) + ("" if complete else "\n\n[GitHub timed out: some may be missing.]")


@_reader(
    traffic=Traffic(
        opens=lambda repository: [f"https://github.com/{github.repository_name(repository)}"],
        vouches=True,
    )
)
async def github_repository(ctx: ToolContext, repository: str) -> str:
    """Read a public repository's details and README. Give owner/name or its URL."""
    story = await github.repository(ctx.resources, github.repository_name(repository))
    ctx.learned |= Provenance(urls_retrieved=(loose(story.url),))
    try:
        readme = await github.readme(ctx.resources, story) or "[It has no README.]"
    except WebError as error:
        readme = f"[Its README was not read: {error}.]"
    return f"{_entry(story)}\n\n{clip(readme, _README_CHARS)}"


@_reader(traffic=Traffic(opens=lambda url, **_: [url], vouches=True))
async def read_feed(ctx: ToolContext, url: str, count: _Count = 10) -> str:
    """List the newest entries of an RSS or Atom feed, or of the one that a page names."""
    feed = await feeds.read(ctx.resources, url)
    ctx.learned |= Provenance(urls_retrieved=(loose(url),))
    return f"{feed.title}\n\n{_listed(feed.stories[:count])}".strip()
