"""From a downloaded body to Markdown. This runs in a parser's process."""

import codecs
import io
import re
from email.message import Message
from typing import TypedDict
from urllib.parse import urljoin

from recado_tools.parsing.errors import Unreadable

LONGEST_TEXT = 1_000_000

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_LOOKS_LIKE_HTML = re.compile(rb"\s*(<!--|<!doctype html|<html|<head|<body)", re.I)
# As in a browser, these labels mean the larger character sets that grew out of them.
_SUPERSETS = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_SHELL_CHARS = 200


class Extracted(TypedDict):
    title: str
    text: str
    needs_browser: bool  # it has scripts and next to no text


def extract(body: bytes, *, url: str, content_type: str) -> Extracted:
    header = Message()
    header["content-type"] = content_type or "application/octet-stream"
    kind = header.get_content_type()
    if body[:1024].lstrip().startswith(b"%PDF-") or kind == "application/pdf":
        return _pdf(body)
    wide = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "utf-16" in content_type
    if b"\0" in body[:4096] and not wide and "html" not in kind:
        raise Unreadable(f"it is not a page, a PDF or text ({kind[:60]})")
    text = decode(body, header.get_content_charset())
    if "html" in kind or (kind == "application/octet-stream" and _LOOKS_LIKE_HTML.match(body)):
        return html_to_markdown(text.encode(), url=url)
    return Extracted(title="", text=capped(text.strip()), needs_browser=False)


def decode(body: bytes, charset: str | None) -> str:
    """By the byte order mark, the header, or the page's own word; failing those, by a guess."""
    marked = next((name for mark, name in _MARKS.items() if body.startswith(mark)), None)
    declared = _DECLARED.search(body[:4096])
    for label in (marked, charset, declared and declared[1].decode()):
        try:
            name = codecs.lookup(label or "").name
            return body.decode(_SUPERSETS.get(name, name), "replace")
        except (LookupError, ValueError):
            continue  # there is no label, or it names no character set
    try:
        return body.decode()
    except UnicodeDecodeError:
        import charset_normalizer

        guesses = charset_normalizer.from_bytes(body)
        best = guesses.best()
        # Western text fits many code pages about equally, and this is by far the commonest.
        western = (g for g in guesses if "cp1252" in g.could_be_from_charset)
        if best is None or any(guess.chaos <= best.chaos for guess in western):
            return body.decode("cp1252", "replace")
        return str(best)


def html_to_markdown(html: bytes, *, url: str) -> Extracted:
    """`html` is UTF-8, whatever it says of itself."""
    import lxml.html
    import trafilatura

    try:
        tree = lxml.html.document_fromstring(
            html, lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
        )
    except lxml.etree.ParserError:  # there is nothing in it
        return Extracted(title="", text="", needs_browser=False)
    title = " ".join((tree.findtext(".//title") or "").split())[:200]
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
    return Extracted(title=title, text=capped(text), needs_browser=shell)


def _absolute(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:  # one broken link does not spoil the page
        return base


def _pdf(body: bytes) -> Extracted:
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(body))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("the PDF needs a password")
    pages, size = [], 0
    for number, page in enumerate(reader.pages, 1):
        if text := page.extract_text().strip():
            pages.append(f"[Page {number}]\n{text}")
        if (size := size + len(text)) > LONGEST_TEXT:
            break
    if not pages:
        raise Unreadable("the PDF has no text; it may be a scan")
    title = " ".join(str((reader.metadata and reader.metadata.title) or "").split())[:200]
    return Extracted(title=title, text=capped("\n\n".join(pages)), needs_browser=False)


def capped(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    return f"{text[:LONGEST_TEXT]}\n[Only the first {LONGEST_TEXT} characters can be read.]"
