"""Loopback stand-ins for the web: a site, SearXNG, TinyFish, and the page that ddgs scrapes."""

from collections import deque
from html import escape

from aiohttp import web

from tests.standins.server import LoopbackServer

TINYFISH_KEY = "tf-fake-key-for-the-loopback-service"


def article(title, *paragraphs, head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head>{head}<title>{title}</title></head><body>"
        "<nav><a href='/'>Home</a> <a href='/login'>Sign in</a></nav>"
        f"<article><h1>{title}</h1>{body}</article><footer>Cookie settings</footer></body></html>"
    )


class Site(LoopbackServer):
    """`visits` holds each request that reached it."""

    def __init__(self):
        super().__init__()
        self.visits = []
        self._handlers = {}
        self.app.router.add_route("*", "/{path:.*}", self._serve)

    @property
    def endpoint(self):
        return self.url.removeprefix("http://")

    def page(self, path, body="", kind="text/html; charset=utf-8", status=200, **headers):
        """Serve `body`, which may also be an aiohttp handler. Returns its URL."""

        async def fixed(_):
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            content = body.encode() if isinstance(body, str) else body
            return web.Response(body=content, status=status, headers={"Content-Type": kind} | named)

        self._handlers[path] = body if callable(body) else fixed
        return self.url + path

    async def _serve(self, request):
        self.visits.append(request)
        if request.path not in self._handlers:
            raise web.HTTPNotFound
        return await self._handlers[request.path](request)


class _Engine(LoopbackServer):
    """Any query finds `hits`, each a (title, url, snippet). `queries` holds what was asked."""

    def __init__(self):
        super().__init__()
        self.hits = []
        self.queries = []


class Searxng(_Engine):
    def __init__(self):
        super().__init__()
        self.formats = ["html", "json"]
        self.unresponsive = []
        self.limited = False
        self.app.router.add_get("/search", self._search)

    async def _search(self, request):
        if self.limited:
            return web.Response(status=429, text="Too Many Requests")
        if (wanted := request.query.get("format", "html")) not in self.formats:
            raise web.HTTPForbidden
        if wanted != "json":
            return web.Response(text="<html></html>", content_type="text/html")
        if not (query := request.query.get("q")):
            return web.json_response({"error": "No query"}, status=400)
        self.queries.append(query)
        results = [{"url": url, "title": title, "content": text} for title, url, text in self.hits]
        return web.json_response(
            {"query": query, "results": results, "unresponsive_engines": self.unresponsive}
        )


class TinyFish(_Engine):
    """`pages` maps a URL to its text, which may be None. Any other URL times out."""

    def __init__(self):
        super().__init__()
        self.pages = {}
        self.fetched = []
        self.failures = deque()  # of (status, headers), for the next requests
        self.app.router.add_get("/", self._search)
        self.app.router.add_post("/", self._fetch)

    def _refusal(self, request):
        if request.headers.get("X-API-Key") != TINYFISH_KEY:
            return _error(401, "Invalid API key")
        if self.failures:
            status, headers = self.failures.popleft()
            return _error(status, f"Could not serve {request.query.get('query')}", headers)
        return None

    async def _search(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        if not (query := request.query.get("query")):
            return _error(400, "query is required")
        self.queries.append(query)
        results = [
            {"position": n, "site_name": "site", "title": title, "snippet": text, "url": url}
            for n, (title, url, text) in enumerate(self.hits, 1)
        ]
        return web.json_response(
            {"query": query, "total_results": len(results), "page": 0, "results": results}
        )

    async def _fetch(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        body = await request.json()
        if not 1 <= len(urls := body.get("urls", [])) <= 10:
            return _error(400, "urls must hold 1 to 10 items")
        self.fetched += urls
        shared = {"title": "A title", "format": body.get("format")}
        results = [
            {"url": url, "final_url": url, "text": self.pages[url], **shared}
            for url in urls
            if url in self.pages
        ]
        errors = [{"url": url, "error": "timeout"} for url in urls if url not in self.pages]
        return web.json_response({"results": results, "errors": errors})


def _error(status, message, headers=None):
    error = {"code": f"HTTP_{status}", "message": message}
    return web.json_response({"error": error}, status=status, headers=headers)


class DuckDuckGo(_Engine):
    def __init__(self):
        super().__init__()
        self.is_blocking, self.region = False, None
        self.app.router.add_post("/", self._search)

    def replace_engines(self, monkeypatch):
        """The real ddgs then has one engine, and that one is here."""
        from ddgs.engines import ENGINES
        from ddgs.engines.duckduckgo import Duckduckgo

        monkeypatch.setattr(Duckduckgo, "search_url", self.url)
        monkeypatch.setitem(ENGINES, "text", {"duckduckgo": Duckduckgo})

    async def _search(self, request):
        form = await request.post()
        self.queries.append(form["q"])
        self.region = form["l"]
        if self.is_blocking:
            return web.Response(status=429)
        rows = "".join(
            f'<div class="result__body"><h2>{escape(title)}</h2>'
            f'<a href="{escape(url)}">{escape(text)}</a></div>'
            for title, url, text in self.hits
        )
        return web.Response(text=f"<html><body>{rows}</body></html>", content_type="text/html")
