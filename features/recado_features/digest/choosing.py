"""Choosing a digest's items, and reading their pages."""

import asyncio
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from recado_core.process import clock
from recado_core.process.resources import Resources
from recado_core.text import urls
from recado_features.digest.gathering import GITHUB, NewsSource, reason_for
from recado_features.digest.shared_news import SharedNews
from recado_features.digest.sources import github
from recado_tools.formats.html import without_html
from recado_tools.web.errors import SiteAnswered, WebError
from recado_tools.web.fetch import FailedFetch, fetch
from recado_tools.web.story import Story

ITEMS = 8
_ROUNDS = 3  # of reading, since a page that fails gives its place to the next
_EXCERPT_CHARS = 1500
_TRACKING = re.compile(r"utm_\w+|ref|ref_src|source|fbclid|gclid|mc_[ce]id")
_TURNED_AWAY = (401, 402, 403)


@dataclass
class NewsItem:
    source: NewsSource
    story: Story
    excerpt: str = ""
    final_url: str | None = None  # set once it has been read
    failure: str | None = None
    status: int | None = None  # with which the site refused it

    @property
    def fingerprints(self) -> set[str]:
        """Two items that share one are the same news."""
        found = {_link_print(url) for url in (self.story.url, self.final_url) if url}
        words = re.findall(r"\w+", self.story.title.casefold())
        # A short title, such as "Release notes", can be that of different things.
        return found | ({urls.exact(" ".join(words))} if len(words) >= 4 else set())


def _link_print(url: str) -> str:
    address, _, query = re.sub(r"^https?://(www\.)?", "", url).partition("#")[0].partition("?")
    kept = [p for p in query.split("&") if p and not _TRACKING.fullmatch(p.partition("=")[0])]
    return urls.exact("?".join([address.rstrip("/"), *sorted(kept)]))


async def choose(
    resources: Resources, sources: Sequence[NewsSource], sent: set[str]
) -> list[NewsItem]:
    """The sources take turns. A source whose pages all fail is given that as its `failure`."""
    waiting, seen = _unseen(sources, set(sent)), set(sent)
    chosen: list[NewsItem] = []
    unread: list[NewsItem] = []
    for _ in range(_ROUNDS):
        some = list(itertools.islice(waiting, ITEMS - len(chosen)))
        await asyncio.gather(*(_read(resources, item) for item in some))
        for item in some:
            # The person chose that feed, and may well get past its paywall.
            walled = item.source.is_feed and item.status in _TURNED_AWAY
            if item.failure and not walled:
                unread.append(item)
            elif not item.fingerprints & seen:  # it may have redirected to one that is
                seen |= item.fingerprints
                chosen.append(item)
    if not chosen:
        return unread[:ITEMS]
    for item in unread:
        if not any(other.source is item.source for other in chosen):
            item.source.failure = item.failure
    return chosen


def undated(sources: Sequence[NewsSource], sent: set[str]) -> set[str]:
    """The fingerprints of feeds' entries that were sent, and that their date will not rule out."""
    items = (NewsItem(one, story) for one in sources if one.is_feed for story in one.stories)
    lasting = (item for item in items if item.story.at is None or item.story.at > clock.now())
    return {mark for item in lasting if item.fingerprints & sent for mark in item.fingerprints}


def _unseen(sources: Sequence[NewsSource], seen: set[str]) -> Iterator[NewsItem]:
    def of(source: NewsSource) -> Iterator[NewsItem]:
        for story in source.stories:
            if not (item := NewsItem(source, story)).fingerprints & seen:
                seen.update(item.fingerprints)
                yield item

    # With more sources than places, each day begins where the last one stopped.
    first = int(clock.now() // 86_400) * ITEMS % len(sources) if len(sources) > ITEMS else 0
    queues = [of(source) for source in (*sources[first:], *sources[:first])]
    while queues:
        queue = queues.pop(0)
        if item := next(queue, None):
            queues.append(queue)
            yield item


async def _read(resources: Resources, item: NewsItem) -> None:
    story = item.story
    if story.url.startswith("https://news.ycombinator.com/item?") and story.facts:
        item.final_url, item.excerpt = story.url, story.about  # the API gave all of it
        return
    is_repository = item.source.name == GITHUB and bool(story.facts)
    reader = partial(_readme if is_repository else _page, resources, story)
    try:
        item.final_url, item.excerpt = await resources.get(SharedNews).once(story.url, reader)
    except Exception as error:  # noqa: BLE001 - whatever one page does, the rest must arrive
        reason = reason_for(error)
        if is_repository:  # the search gave the repository itself, and its description will do
            item.final_url = story.url
        else:
            item.failure = reason
            item.status = error.status if isinstance(error, SiteAnswered) else None


async def _readme(resources: Resources, story: Story) -> tuple[str, str]:
    return story.url, without_html(await github.readme(resources, story), _EXCERPT_CHARS)


async def _page(resources: Resources, story: Story) -> tuple[str, str]:
    [page] = await fetch(resources, [story.url])
    if isinstance(page, FailedFetch):
        raise SiteAnswered(page.status) if page.status else WebError(page.reason)
    return page.url, page.text[:_EXCERPT_CHARS]
