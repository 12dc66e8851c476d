"""From a downloaded body to Markdown. This runs in a parser's process."""

import re
from email.message import Message
from typing import TypedDict
from urllib.parse import urljoin

from recado_core.errors import Unreadable
from recado_core.text.decoding import decode, is_binary
from recado_tools.documents.notation import capped
from recado_tools.documents.pdf import reading as pdfs

_DECLARED = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_LOOKS_LIKE_HTML = re.compile(rb"\s*(<!--|<!doctype html|<html|<head|<body)", re.I)
_SHELL_CHARS = 200


class Extracted(TypedDict):
    title: str
    date: str  # in ISO 8601, if it gives one
    text: str
    needs_browser: bool  # it has scripts and next to no text


def extract(body: bytes, *, url: str, content_type: str) -> Extracted:
    header = Message()
    header["content-type"] = content_type or "application/octet-stream"
    kind = header.get_content_type()
    if body[:1024].lstrip().startswith(b"%PDF-") or kind == "application/pdf":
        return _pdf(body)
    if "html" not in kind and is_binary(body[:4096]):
        raise Unreadable.of("cause_not_a_page", value=kind[:60])
    own = _DECLARED.search(body[:4096])
    declared = header.get_content_charset() or (own[1].decode() if own else None)
    text = decode(body, declared)
    if "html" in kind or (kind == "application/octet-stream" and _LOOKS_LIKE_HTML.match(body)):
        return html_to_markdown(text.encode(), url=url)
    return Extracted(title="", date="", text=capped(text.strip()), needs_browser=False)


def html_to_markdown(html: bytes, *, url: str) -> Extracted:
    """Give a page's article as Markdown. `html` is UTF-8, whatever it says of itself."""
    import htmldate
    import lxml.html
    import trafilatura

    try:
        tree = lxml.html.document_fromstring(
            html, lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
        )
    except lxml.etree.ParserError:  # there is nothing in it
        return Extracted(title="", date="", text="", needs_browser=False)
    title = " ".join((tree.findtext(".//title") or "").split())[:200]
    date = htmldate.find_date(tree, extensive_search=False, original_date=True) or ""
    scripted = tree.find(".//script") is not None
    base = _absolute(url, next(iter(tree.xpath("//base/@href")), ""))
    for link in tree.xpath("//a[@href]"):  # trafilatura would join them to the site's root
        link.set("href", _absolute(base, link.get("href")))
    lxml.etree.strip_elements(tree, "script", "style", "template", with_tail=False)
    everything = " ".join(" ".join(tree.xpath("//body//text()")).split())
    main = trafilatura.extract(
        tree, url=url, output_format="markdown", include_links=True, favor_recall=True
    )
    text = (main or everything).strip()
    shell = scripted and len(everything) < _SHELL_CHARS
    return Extracted(title=title, date=date, text=capped(text), needs_browser=shell)


def _absolute(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:  # one broken link does not spoil the page
        return base


def _pdf(body: bytes) -> Extracted:
    found = pdfs.read(body)
    if found["only_scans"]:
        raise Unreadable.of("cause_scan")
    return Extracted(
        title=found["title"], date=found["date"], text=found["text"], needs_browser=False
    )
