"""Parsing RSS and Atom. It runs in a parser's process."""

import calendar
import io
from typing import Any
from urllib.parse import urljoin

from recado_tools.formats.html import without_html
from recado_tools.web.story import is_link

_MOST_ENTRIES = 50


def parse_feed(data: bytes, url: str, content_type: str) -> dict[str, Any]:
    """Parse a feed.

    `entries` is None for anything but a feed. A page may name its feed in `alternate`.
    """
    import feedparser

    # As a stream: feedparser would take bytes for the name of a file to open.
    headers = {"content-location": url, "content-type": content_type or "application/xml"}
    found = feedparser.parse(io.BytesIO(data.lstrip()), response_headers=headers)
    if not found.get("version"):
        links = found.feed.get("links", [])
        kinds = ("application/rss+xml", "application/atom+xml")
        feeds = (urljoin(url, x.get("href", "")) for x in links if x.get("type") in kinds)
        return {"entries": None, "alternate": next(filter(is_link, feeds), None)}
    entries = [entry for entry in map(_entry, found.entries) if is_link(entry["url"])]
    entries.sort(key=lambda entry: -(entry["at"] or 0))
    return {"title": _text(found.feed, "title", 100), "entries": entries[:_MOST_ENTRIES]}


def _entry(entry: Any) -> dict[str, Any]:
    moment = entry.get("published_parsed") or entry.get("updated_parsed")
    link, about = entry.get("link", "").strip().replace(" ", "%20"), _text(entry, "summary", 1000)
    return {
        "title": _text(entry, "title", 200) or about[:100] or link[:100],
        "url": link,
        "about": about,
        "at": calendar.timegm(moment) if moment and 1970 <= moment.tm_year < 3000 else None,
    }


def _text(element: Any, name: str, chars: int) -> str:
    value: str = element.get(name, "")
    if element.get(f"{name}_detail", {}).get("type") == "text/plain":
        return " ".join(value.split())[:chars]
    return without_html(value, chars)
