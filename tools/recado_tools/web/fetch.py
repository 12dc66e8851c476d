"""Reading pages as Markdown: by TinyFish with a key, or else from this machine."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from recado_core.errors import Unreadable
from recado_core.process.resources import Resources
from recado_core.text.catalogue import Phrase
from recado_core.text.markdown import shorten
from recado_tools.browser import remote as browser
from recado_tools.documents.notation import capped
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError
from recado_tools.web import addresses
from recado_tools.web.client import download, web_url
from recado_tools.web.errors import SiteAnswered, WebError
from recado_tools.web.extract import extract, html_to_markdown
from recado_tools.web.providers import TINYFISH_ADVICE, WebProvider, tinyfish_headers
from recado_tools.web.rates import Rate

log = logging.getLogger(__name__)

MOST_URLS = 10

_TINYFISH = WebProvider(Rate("TinyFish fetch", {60: 150, 86_400: 1000}), TINYFISH_ADVICE)
_ACCEPT = {"Accept": "text/html,application/xhtml+xml,text/*;q=0.9,*/*;q=0.8"}


@dataclass(frozen=True)
class Page:
    url: str  # after any redirects
    title: str
    text: str  # Markdown
    date: str = ""  # its own, in ISO 8601


@dataclass(frozen=True)
class FailedFetch:
    url: str
    reason: str
    status: int | None = None  # if the site answered with an error


async def fetch(resources: Resources, urls: Sequence[str]) -> list[Page | FailedFetch]:
    """Read pages, and give one outcome for each URL, in order.

    They are read side by side, ten at a time.
    """
    distinct = list(dict.fromkeys(urls))
    outcomes: dict[str, Page | FailedFetch] = {}
    for start in range(0, len(distinct), MOST_URLS):
        some = distinct[start : start + MOST_URLS]
        outcomes |= await _by_tinyfish(resources, some)
        rest = [url for url in some if url not in outcomes]
        read = await asyncio.gather(*(_directly(resources, url) for url in rest))
        outcomes |= zip(rest, read, strict=True)
    return [outcomes[url] for url in urls]


async def _directly(resources: Resources, url: str) -> Page | FailedFetch:
    try:
        got = await download(resources, url, headers=_ACCEPT)
        kind = got.headers.get("content-type", "")
        found = await parse(resources, extract, got.body, url=got.url, content_type=kind)
        page = Page(got.url, found["title"], found["text"], found["date"])
        if found["needs_browser"]:
            page = await _with_scripts(resources, page)
    except (WebError, Unreadable) as error:
        status = error.status if isinstance(error, SiteAnswered) else None
        return FailedFetch(url, str(error), status)
    return page if page.text else FailedFetch(url, Phrase("cause_blank_page"))


async def _with_scripts(resources: Resources, shell: Page) -> Page:
    """What to make of a page that is next to empty until its scripts have run."""
    settings, why = resources.settings, "no browser is installed"
    if settings.browser_cdp_url or browser.program(settings):
        try:
            shown = await browser.ask(resources.store, "render", url=shell.url)
            html = shown["html"].encode(errors="replace")
            found = await parse(resources, html_to_markdown, html, url=shown["url"])
            return Page(shown["url"], found["title"], found["text"] or shell.text, found["date"])
        except ToolError as error:
            log.warning("The browser could not read a page: %s", error)
            why = "the browser could not run it"
    if not shell.text:
        raise WebError(f"the page has no text until its JavaScript runs, and {why}")
    note = f"[The page may show more once its JavaScript runs, but {why}.]"
    return Page(shell.url, shell.title, f"{shell.text}\n\n{note}")


class _Fetched(BaseModel):
    url: str
    final_url: str | None = None
    title: str | None = None
    text: str | None = None
    error: object = None


class _Answer(BaseModel):
    results: list[_Fetched]
    errors: list[_Fetched] = []


async def _by_tinyfish(resources: Resources, urls: list[str]) -> dict[str, Page | FailedFetch]:
    """The outcomes that TinyFish gives. Any other URL is left to be read directly."""
    if not (headers := tinyfish_headers()):
        return {}
    public = await asyncio.gather(*map(_is_public, urls))
    asked = {str(web_url(url)): url for url, ok in zip(urls, public, strict=True) if ok}
    if not asked:
        return {}
    seconds = resources.settings.fetch_timeout_seconds
    request = {"format": "markdown", "ttl": 0, "per_url_timeout_ms": round(seconds * 1000)}
    try:
        answer = await _TINYFISH.ask(
            resources.store,
            _Answer,
            "POST",
            resources.settings.tinyfish_fetch_url,
            count=len(asked),
            seconds=seconds + 10,
            headers=headers,
            json={"urls": list(asked), **request},
        )
    except WebError as error:
        log.warning("Reading pages directly instead: %s", error)
        return {}
    rows = (row for row in (*answer.errors, *answer.results) if row.url in asked)
    return {asked[row.url]: _outcome(asked[row.url], row) for row in rows}


def _outcome(url: str, row: _Fetched) -> Page | FailedFetch:
    if row.error:
        return FailedFetch(url, f"TinyFish reports: {shorten(str(row.error), 200)}")
    if not (text := (row.text or "").strip()):
        return FailedFetch(url, Phrase("cause_blank_page"))
    return Page(row.final_url or row.url, shorten(row.title or "", 200), capped(text))


async def _is_public(given: str) -> bool:
    """TinyFish cannot reach a private address, and is not told of one, or of a password."""
    try:
        url = web_url(given)
        resolved = await addresses.resolve(url.raw_host.decode(), url.port or 443)
    except (WebError, OSError, UnicodeError):
        return False  # reading it directly will say what is wrong
    return not url.userinfo and all(map(addresses.is_public, resolved))
