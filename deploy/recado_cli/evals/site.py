"""The web that the tasks see: a search server and some made-up pages, on loopback."""

import contextlib
import re
from collections.abc import AsyncIterator
from html import escape

from aiohttp import web

PAGES: dict[str, tuple[str, str]] = {}  # name -> title and text. Each file of tasks adds its own
FEEDS: dict[str, str] = {}  # name -> an iCalendar document


@contextlib.asynccontextmanager
async def serving() -> AsyncIterator[str]:
    app = web.Application()
    app.router.add_get("/search", _search)
    app.router.add_get("/pages/{name}", _page)
    app.router.add_get("/calendars/{name}.ics", _feed)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


async def _search(request: web.Request) -> web.Response:
    """A snippet is only a page's first sentence, so the rest has to be read."""
    wanted = _words(request.query.get("q", ""))
    shared = {name: len(wanted & _words(title)) for name, (title, _) in PAGES.items()}
    results = [
        {
            "title": PAGES[name][0],
            "url": f"{request.url.origin()}/pages/{name}",
            "content": PAGES[name][1].partition(". ")[0],
        }
        for name in sorted(shared, key=lambda name: -shared[name])
        if shared[name]
    ]
    return web.json_response({"results": results[:5]})


async def _feed(request: web.Request) -> web.Response:
    return web.Response(text=FEEDS[request.match_info["name"]], content_type="text/calendar")


async def _page(request: web.Request) -> web.Response:
    if request.match_info["name"] not in PAGES:
        raise web.HTTPNotFound
    title, text = map(escape, PAGES[request.match_info["name"]])
    html = f"<html><head><title>{title}</title></head><body><article><p>{text}</p></article></body>"
    return web.Response(text=html, content_type="text/html")
