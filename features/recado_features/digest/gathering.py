"""Asking each of a digest's sources for its news."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from recado_core.process import clock
from recado_core.process.resources import Resources
from recado_core.schedules.schedule import Schedule
from recado_core.text import urls
from recado_core.transcript import ChatMessage, Provenance
from recado_features.digest import data
from recado_features.digest.contents import contents_of
from recado_features.digest.shared_news import SharedNews
from recado_features.digest.sources import github, hacker_news
from recado_tools.gates.rule_of_two import composed_in
from recado_tools.web import feeds
from recado_tools.web.errors import WebError
from recado_tools.web.search import search
from recado_tools.web.story import Story, is_link

log = logging.getLogger(__name__)

GITHUB = "GitHub"
_FROM_EACH = 15
_WEEK = 7 * 86_400


@dataclass
class NewsSource:
    name: str
    stories: list[Story] = field(default_factory=list)  # best first
    is_feed: bool = False
    failure: str | None = None


async def gather(resources: Resources, digest: Schedule) -> list[NewsSource]:
    """The person's own feeds come first."""
    asking = []
    for url in contents_of(digest).feeds:
        source = NewsSource(urlsplit(url).hostname or "", is_feed=True)
        asking.append(_ask(resources, source, f"feed {url}", partial(_feed, resources, url)))
    for topic in contents_of(digest).topics:
        source = NewsSource(GITHUB if topic == data.TRENDING else topic)
        asking.append(_ask(resources, source, f"topic {topic}", partial(_topic, resources, topic)))
    return list(await asyncio.gather(*asking))


async def _ask(
    resources: Resources,
    source: NewsSource,
    key: str,
    ask: Callable[[], Coroutine[Any, Any, list[Story]]],
) -> NewsSource:
    try:
        stories = await resources.get(SharedNews).once(key, ask)
        source.stories = [story for story in stories if is_link(story.url)]
    except Exception as error:  # noqa: BLE001 - whatever one source does, the rest must arrive
        source.failure = reason_for(error)
    return source


def reason_for(error: Exception) -> str:
    if isinstance(error, WebError):
        return str(error)
    log.error("A part of a digest failed", exc_info=error)
    return type(error).__name__


async def _feed(resources: Resources, url: str) -> list[Story]:
    stories = (await feeds.read(resources, url)).stories
    return [s for s in stories if s.at is None or s.at > clock.now() - _WEEK][:_FROM_EACH]


async def _topic(resources: Resources, topic: str) -> list[Story]:
    if topic == data.HACKER_NEWS:
        return await hacker_news.stories(resources, "top", _FROM_EACH)
    if topic == data.TRENDING:
        return (await github.trending(resources, 7, "", _FROM_EACH))[0]
    # A model may have written the topic, and an engine may echo a URL in it as a result.
    written = composed_in(ChatMessage(role="assistant", content=topic), Provenance()).urls_composed
    return [
        Story(hit.title or hit.url, hit.url, hit.snippet)
        for hit in await search(resources, f"{topic} news", limit=_FROM_EACH, last_week=True)
        if urls.loose(hit.url) not in written and _is_article(hit.url)
    ]


def _is_article(url: str) -> bool:
    """A site's front page is not news."""
    return bool(url.partition("://")[2].partition("/")[2].strip("/"))
