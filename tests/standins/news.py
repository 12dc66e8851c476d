"""Loopback stand-ins for Hacker News and GitHub, and the text of feeds."""

import base64
import re
import time
from datetime import UTC, datetime
from email.utils import format_datetime
from html import escape

from aiohttp import web

from tests.standins.server import LoopbackServer

GITHUB_TOKEN = "fake-token-for-the-loopback-github"


def rss(title, *entries):
    """Each entry is a title, a link and a time."""
    items = "".join(
        f"<item><title>{escape(name)}</title><link>{escape(link)}</link>"
        f"<description>{escape('<p>About <b>it</b></p>')}</description>"
        f"<pubDate>{format_datetime(datetime.fromtimestamp(at, UTC))}</pubDate></item>"
        for name, link, at in entries
    )
    return f'<rss version="2.0"><channel><title>{title}</title>{items}</channel></rss>'


class HackerNews(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.items = {}
        self.down = False
        self.listed = 0
        self.app.router.add_get("/{listing:top|best|new|show|ask}stories.json", self._list)
        self.app.router.add_get(r"/item/{id:\d+}.json", self._item)

    def post(self, title, url=None, **more):
        number = len(self.items) + 1
        item = {"id": number, "type": "story", "title": escape(title), "score": 100, "time": 1.79e9}
        self.items[number] = item | ({"url": url} if url else {}) | more

    async def _list(self, _):
        if self.down:
            raise web.HTTPServiceUnavailable
        self.listed += 1
        return web.json_response([*self.items, 999_999])  # an id can come before its item

    async def _item(self, request):
        return web.json_response(self.items.get(int(request.match_info["id"])))


class GitHub(LoopbackServer):
    """`remaining` counts down to a 403, as the real limit does."""

    def __init__(self):
        super().__init__()
        self.repositories, self.readmes = {}, {}
        self.requests = []
        self.remaining = 60
        self.app.middlewares.append(self._limit)
        self.app.router.add_get("/search/repositories", self._search)
        self.app.router.add_get("/repos/{name:[^/]+/[^/]+}", self._repository)
        self.app.router.add_get("/repos/{name:[^/]+/[^/]+}/readme", self._readme)

    def create(self, name, readme=None, **more):
        self.readmes[name] = readme
        self.repositories[name] = {
            "full_name": name,
            "html_url": f"https://github.com/{name}",
            "private": False,
            "description": f"All about {name}",
            "language": "Rust",
            "stargazers_count": 1200,
            "license": None,
        } | more

    @web.middleware
    async def _limit(self, request, handler):
        self.requests.append(request)
        if request.headers.get("Authorization") not in (None, f"Bearer {GITHUB_TOKEN}"):
            return web.json_response({"message": "Bad credentials"}, status=401)
        if self.remaining == 0:
            reset = str(int(time.time()) + 1800)
            headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": reset}
            body = {"message": "API rate limit exceeded"}
            return web.json_response(body, status=403, headers=headers)
        self.remaining -= 1
        return await handler(request)

    def _seen_by(self, request):
        signed_in = "Authorization" in request.headers
        return {n: r for n, r in self.repositories.items() if signed_in or not r["private"]}

    async def _search(self, request):
        if not 0 < len(query := request.query.get("q", "")) <= 256:
            raise web.HTTPUnprocessableEntity
        language = re.search(r'language:"(.*?)"', query)
        items = [
            one
            for one in self._seen_by(request).values()
            if not language or one["language"].lower() == language[1].lower()
        ]
        items = items[: int(request.query.get("per_page", 30))]
        return web.json_response({"incomplete_results": False, "items": items})

    async def _repository(self, request):
        if not (found := self._seen_by(request).get(request.match_info["name"])):
            raise web.HTTPNotFound
        return web.json_response(found)

    async def _readme(self, request):
        await self._repository(request)
        if (readme := self.readmes[request.match_info["name"]]) is None:
            raise web.HTTPNotFound
        content = base64.encodebytes(readme.encode()).decode()
        return web.json_response({"encoding": "base64", "content": content})
