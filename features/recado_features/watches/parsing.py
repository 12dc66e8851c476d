"""The text that a person would read on a page, line by line. It runs in a parser's process.

Unlike `web_fetch`, it keeps buttons and side panels, which is where a price or "sold out" stands.
"""

import contextlib
import json
from email.message import Message
from typing import Any

from recado_core.errors import Unreadable
from recado_core.text.decoding import decode
from recado_tools.formats.html import visible_text
from recado_tools.web.extract import extract
from recado_tools.web.feed_parsing import parse_feed

MOST_CHARS = 500_000
_SHELL_CHARS = 200


def readable(body: bytes, *, url: str, content_type: str) -> dict[str, Any]:
    """Read a page or a feed.

    It gives `entries` for a feed; or else `lines`, and `is_shell` if scripts may yet fill the page.
    """
    header = Message()
    header["content-type"] = content_type or "application/octet-stream"
    kind, start = header.get_content_type(), decode(body[:500]).lstrip().lower()
    if kind.endswith("xml") or start.startswith(("<?xml", "<rss", "<feed")):
        feed = parse_feed(body, url, content_type)
        if feed["entries"] is not None:
            return feed
    if "html" in kind or start.startswith(("<!doctype html", "<html")):
        return _of_html(decode(body, header.get_content_charset()))
    text = extract(body, url=url, content_type=content_type)["text"]
    if text.startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):  # then it is only text
            text = json.dumps(json.loads(text), indent=0, ensure_ascii=False, sort_keys=True)
    return {"lines": _lines(text.splitlines()), "is_shell": False}


def _of_html(html: str) -> dict[str, Any]:
    page = visible_text(html)
    is_shell = page.has_scripts and sum(map(len, page.lines)) < _SHELL_CHARS
    return {"lines": _lines(page.lines), "is_shell": is_shell}


def _lines(parts: list[str]) -> list[str]:
    whole = "\n".join(line for part in parts if (line := " ".join(part.split())))
    if len(whole) > MOST_CHARS:  # a change at its end would go unseen
        raise Unreadable.of("cause_characters", value=MOST_CHARS)
    return whole.split("\n") if whole else []
