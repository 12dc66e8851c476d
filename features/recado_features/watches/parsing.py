"""The text that a person would read on a page, line by line. It runs in a parser's process.

Unlike `web_fetch`, it keeps buttons and side panels, which is where a price or "sold out" stands.
"""

import contextlib
import json
from email.message import Message
from typing import Any

from recado_core.text.decoding import decode
from recado_tools.parsing.errors import Unreadable
from recado_tools.web.extract import extract
from recado_tools.web.feed_parsing import parse_feed

MOST_CHARS = 500_000
_SHELL_CHARS = 200
_UNSEEN = (
    "//script | //style | //template | //noscript | //svg | //iframe | //*[@hidden] | //nav"
    " | //footer[not(ancestor::article or ancestor::main)]"
    " | //*[contains(translate(@style, ' ', ''), 'display:none')]"
)
_BLOCKS = (
    "address article aside blockquote br button dd details div dl dt figcaption form h1 h2 h3 h4 "
    "h5 h6 header hr li main ol option p pre section summary table tr ul"
)
_BREAK = "\ue000"


def readable(body: bytes, *, url: str, content_type: str) -> dict[str, Any]:
    """`entries` for a feed; or else `lines`, and `is_shell` if scripts may yet fill the page."""
    header = Message()
    header["content-type"] = content_type or "application/octet-stream"
    kind, start = header.get_content_type(), body[:500].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if kind.endswith("xml") or start.startswith((b"<?xml", b"<rss", b"<feed")):
        feed = parse_feed(body, url, content_type)
        if feed["entries"] is not None:
            return feed
    if "html" in kind or start.startswith((b"<!doctype html", b"<html")):
        return _of_html(decode(body, header.get_content_charset()))
    text = extract(body, url=url, content_type=content_type)["text"]
    if text.startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):  # then it is only text
            text = json.dumps(json.loads(text), indent=0, ensure_ascii=False, sort_keys=True)
    return {"lines": _lines(text.splitlines()), "is_shell": False}


def _of_html(html: str) -> dict[str, Any]:
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
    try:
        tree = lxml.html.document_fromstring(html.encode(errors="replace"), parser)
    except lxml.etree.ParserError:  # there is nothing in it
        return {"lines": [], "is_shell": False}
    scripted = bool(tree.xpath("//script[@src or contains(., 'document')]"))
    for unseen in tree.xpath(_UNSEEN):
        if unseen.tag not in ("html", "body"):  # some pages hide all until they have loaded
            unseen.drop_tree()
    for element in tree.iter("title", *_BLOCKS.split()):
        element.text = _BREAK + (element.text or "")
        element.tail = _BREAK + (element.tail or "")
    for cell in tree.iter("td", "th"):
        cell.tail = " | " if cell.getnext() is not None else ""
    for button in tree.xpath("//input[@type='submit' or @type='button']"):
        button.tail = f" {button.get('value', '')} {button.tail or ''}"
    lines = _lines(tree.text_content().split(_BREAK))
    return {"lines": lines, "is_shell": scripted and sum(map(len, lines)) < _SHELL_CHARS}


def _lines(parts: list[str]) -> list[str]:
    whole = "\n".join(line for part in parts if (line := " ".join(part.split())))
    if len(whole) > MOST_CHARS:  # a change at its end would go unseen
        raise Unreadable(f"it has more than {MOST_CHARS} characters of text")
    return whole.split("\n") if whole else []
