"""Hacker News."""

import asyncio
import html
from typing import Literal

from pydantic import BaseModel, RootModel

from recado_core.process.resources import Resources
from recado_core.text.markdown import shorten
from recado_features.digest.settings import NewsSettings
from recado_tools.formats.html import without_html
from recado_tools.web.errors import WebError
from recado_tools.web.providers import WebProvider
from recado_tools.web.rates import Rate
from recado_tools.web.story import Story, is_link

Listing = Literal["top", "best", "new", "show", "ask"]

_API = WebProvider(Rate("Hacker News", {}))  # it has no limit, but a 429 is still obeyed
_SPARE = 3  # for the jobs and the dead among the first
_AT_ONCE = 10


class _Item(BaseModel):
    id: int
    type: str = ""
    title: str = ""
    url: str = ""
    text: str = ""
    score: int = 0
    descendants: int = 0
    time: float | None = None
    deleted: bool = False
    dead: bool = False


async def stories(resources: Resources, listing: Listing, count: int) -> list[Story]:
    """Fetch stories in the site's order. One that cannot be read is left out, unless none can."""
    root, store, slots = (
        resources.settings.section(NewsSettings).hacker_news_url,
        resources.store,
        asyncio.Semaphore(_AT_ONCE),
    )
    ids = await _API.ask(store, RootModel[list[int]], "GET", f"{root}/{listing}stories.json")
    errors = []

    async def read(number: int) -> _Item | None:
        try:
            async with slots:
                url = f"{root}/item/{number}.json"
                return (await _API.ask(store, RootModel[_Item | None], "GET", url)).root
        except WebError as error:
            errors.append(error)
            return None

    items = await asyncio.gather(*map(read, ids.root[: count + _SPARE]))
    live = [i for i in items if i and i.type == "story" and i.title and not (i.deleted or i.dead)]
    if errors and not live:
        raise errors[0]
    return [_story(item) for item in live[:count]]


def _story(item: _Item) -> Story:
    discussion = f"https://news.ycombinator.com/item?id={item.id}"
    return Story(
        title=shorten(html.unescape(item.title), 200),
        url=item.url if is_link(item.url) else discussion,
        about=without_html(item.text, 1000),
        facts=f"{item.score} points, {item.descendants} comments at {discussion}",
        at=item.time,
    )
