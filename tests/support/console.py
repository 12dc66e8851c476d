"""The console beside the in-process Recado, and an owner who uses it without a browser."""

import asyncio
import contextlib
import html
import re

import httpx

from recado_bot.adapters.console import ConsoleAdapter
from recado_bot.gateway import run_gateway
from recado_console import server, sessions
from recado_core.oversight import health
from tests.support.waiting import until

ADMIN_TOKEN = "a-fake-admin-token-for-tests"
BEARER = {"Authorization": f"Bearer {ADMIN_TOKEN}"}


def words(response):
    """A page's text."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


class Console:
    def __init__(self, settings, store):
        self.settings = settings
        self.store = store
        self.url = f"http://127.0.0.1:{settings.console_port}"
        self.client = self.visitor()

    def visitor(self):
        return httpx.AsyncClient(base_url=self.url, trust_env=False, verify=False, timeout=60)

    async def link(self):
        return await sessions.new_link(self.store, self.settings)

    async def sign_in(self):
        page = await self.client.get(await self.link(), follow_redirects=True)
        self.csrf = re.search(r'name="csrf" value="(\w+)"', page.text)[1]

    async def get(self, route, /, **query):
        return await self.client.get(route, params=query or None)

    async def read(self, route, /, **query):
        page = await self.get(route, **query)
        assert page.status_code == 200, words(page)
        return words(page)

    async def shows(self, route, text, /, **query):
        async def there():
            return text in await self.read(route, **query)

        await until(there, f"{text!r} is not on {route}")

    async def post(self, route, /, **form):
        return await self.client.post(
            route, data={"csrf": self.csrf, **form}, follow_redirects=True
        )

    async def form(self, route, action, /, **query):
        """The address of the first form on a page that starts with `action`."""
        page = await self.get(route, **query)
        return html.unescape(re.search(rf'method="post" action="({action}[^"]*)"', page.text)[1])


@contextlib.asynccontextmanager
async def serving(settings, store, *, worker=True):
    stop, console = asyncio.Event(), Console(settings, store)
    tasks = [
        asyncio.create_task(server.serve(settings, server.listen(settings), stop)),
        asyncio.create_task(run_gateway(settings, [ConsoleAdapter(settings)], stop)),
    ]

    async def ready():
        parts = await health.live_parts(store)
        return "console" in parts and (not worker or any("worker:" in name for name in parts))

    try:
        await until(ready)
        yield console
    finally:
        await console.client.aclose()
        stop.set()
        await asyncio.gather(*tasks)
