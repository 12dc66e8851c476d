import socket

import pytest

from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_tools.web import addresses
from tests.standins.web import DuckDuckGo, Site, TinyFish
from tests.support.web import searxng, site, web_settings

__all__ = ["searxng", "site"]


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The whole of DNS. Every name leads to loopback or nowhere, so no test can leave."""
    table = dict.fromkeys(("127.0.0.1", "localhost", "site.test"), "127.0.0.1")

    async def resolve(host, port):
        if host not in table:
            raise socket.gaierror
        return [table[host]]

    monkeypatch.setattr(addresses, "resolve", resolve)
    return table


@pytest.fixture
async def private_site():
    async with Site() as server:
        server.page("/", "the private page", "text/plain")
        yield server


@pytest.fixture
async def tinyfish():
    async with TinyFish() as server:
        yield server


@pytest.fixture
async def duckduckgo(monkeypatch):
    async with DuckDuckGo() as server:
        server.replace_engines(monkeypatch)
        yield server


@pytest.fixture
def more_settings(site, searxng, tinyfish):
    return web_settings(site, searxng) | {
        "tinyfish_search_url": tinyfish.url,
        "tinyfish_fetch_url": tinyfish.url,
    }


@pytest.fixture
async def resources(values, store):
    made = Resources(Settings(**values))
    yield made
    await made.close()
