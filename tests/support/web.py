"""Fixtures for a loopback search server and site. Import them into a conftest."""

import re

import pytest

from tests.standins.web import Searxng, Site


@pytest.fixture
async def site():
    async with Site() as server:
        yield server


@pytest.fixture
async def searxng():
    async with Searxng() as server:
        yield server


def web_settings(site, searxng):
    return {"fetch_allow": site.endpoint, "searxng_url": searxng.url}


def links_in(text):
    return list(dict.fromkeys(re.findall(r"http://[^\s)]+", text)))
