"""RSS and Atom feeds, read through the proxy."""

import re
from dataclasses import dataclass

from recado_core.errors import Unreadable
from recado_core.process.resources import Resources
from recado_tools.parsing.pool import parse
from recado_tools.web.client import download, web_url
from recado_tools.web.errors import SiteBusy, WebError
from recado_tools.web.feed_parsing import parse_feed
from recado_tools.web.providers import PAUSE_SECONDS
from recado_tools.web.rates import Rate
from recado_tools.web.story import Story

_ACCEPT = {"Accept": "application/atom+xml,application/rss+xml,application/xml;q=0.9,*/*;q=0.8"}


@dataclass(frozen=True)
class Feed:
    url: str
    title: str
    stories: list[Story]  # newest first


def feed_url(given: str) -> str:
    return str(web_url(re.sub(r"^feed:(?://)?", "", given.strip().strip("<>"))))


async def read(resources: Resources, given: str) -> Feed:
    """Read a feed. `given` may also be a page that names its feed."""
    url = feed_url(given)
    for _ in range(2):
        rate = Rate(web_url(url).host, {60: 30})
        await rate.take(resources.store)
        try:
            got = await download(resources, url, headers=_ACCEPT)
            kind = got.headers.get("content-type", "")
            found = await parse(resources, parse_feed, got.body, url=got.url, content_type=kind)
        except Unreadable as error:
            raise WebError.of("cause_bad_feed", cause=error) from None
        except SiteBusy as error:
            if error.status == 429:
                await rate.pause(resources.store, PAUSE_SECONDS)
            raise
        if found["entries"] is not None:
            return Feed(url, found["title"], [Story(**entry) for entry in found["entries"]])
        if not (url := found["alternate"]):
            break
    raise WebError.of("cause_not_a_feed")
