"""Fetching what is watched, through the proxy."""

import hashlib
from typing import Any

from recado_core.errors import Unreadable
from recado_core.process.resources import Resources
from recado_core.text.markdown import shorten
from recado_features.watches.comparing import steady
from recado_features.watches.data import Snapshot
from recado_features.watches.parsing import readable
from recado_tools.browser import remote as browser
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError
from recado_tools.web.client import download
from recado_tools.web.errors import WebError


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


async def look(resources: Resources, url: str, last: Snapshot | None) -> Snapshot:
    """Read a watched page.

    Returns `last` itself if the site sent the same again. Raises `ToolError`.
    """
    try:
        found = await _look(resources, url, last)
    except Unreadable as error:
        raise WebError(str(error)) from None
    if not found.lines and found.entries is None:
        raise WebError.of("cause_blank_page")
    return found


async def _look(resources: Resources, url: str, last: Snapshot | None) -> Snapshot:
    if last and last.rendered:
        return await _rendered(resources, url)
    got = await download(
        resources, url, headers={"If-None-Match": last.etag} if last and last.etag else {}
    )
    if last and (got.status == 304 or _hash(got.body) == last.checksum):
        return last
    kind, etag = got.headers.get("content-type", ""), got.headers.get("etag", "")
    found = await parse(resources, readable, got.body, url=got.url, content_type=kind)
    snapshot = _of_feed(found["entries"]) if "entries" in found else Snapshot(lines=found["lines"])
    settings = resources.settings
    # It is settled at the first look, since a browser is too dear to try at every check.
    if (
        not last
        and found.get("is_shell")
        and (settings.browser_cdp_url or browser.program(settings))
    ):
        try:
            shown = await _rendered(resources, url)
            if steady(shown.lines) != steady(snapshot.lines):
                return shown
        except ToolError:
            if not snapshot.lines:
                raise
    return snapshot.but(etag=etag if etag.isascii() else "", checksum=_hash(got.body))


async def _rendered(resources: Resources, url: str) -> Snapshot:
    shown = await browser.ask(resources.store, "render", url=url)
    html, kind = shown["html"].encode(errors="replace"), "text/html; charset=utf-8"
    found = await parse(resources, readable, html, url=url, content_type=kind)
    return Snapshot(lines=found.get("lines", ()), rendered=True)


def _of_feed(entries: list[dict[str, Any]]) -> Snapshot:
    """Take a feed's snapshot by title and link, since a status feed gives every entry the same
    link.
    """
    lines = {
        _hash(f"{entry['title']}\n{entry['url']}".encode(errors="replace")): (
            f"{entry['title']} <{entry['url']}> {shorten(entry['about'], 400)}".strip()
        )
        for entry in entries
    }
    return Snapshot(lines=tuple(lines.values()), entries=tuple(lines))
