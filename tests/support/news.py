"""Fixtures for the news services. Import them into a conftest."""

import json

import pytest

from tests.standins.model import say
from tests.standins.news import GitHub, HackerNews
from tests.support.web import web_settings


@pytest.fixture
async def hacker_news():
    async with HackerNews() as server:
        yield server


@pytest.fixture
async def github():
    async with GitHub() as server:
        yield server


@pytest.fixture
def sources(site, searxng, hacker_news, github):
    services = {"hacker_news_url": hacker_news.url, "github_api_url": github.url}
    return web_settings(site, searxng) | services


def summarise(request):
    if not request.text("system").startswith("You write a news digest"):
        return None
    lines = (
        f"{item['number']} | {item['title']} | In short: {item['text'].splitlines()[-1]}"
        for item in json.loads(request.text("user"))
    )
    return say("\n".join(lines))


@pytest.fixture
def news(site, searxng, hacker_news, github, model):
    """Three stories, one from each of the default sources, and a model that sums them up."""
    chips = site.page("/chips", "Chips got cheaper.", "text/plain")
    searxng.hits = [("Chip prices fall by half", chips, "")]
    hacker_news.post("A tiny database", site.page("/db_(tiny)", "It fits in 4 KB.", "text/plain"))
    github.create("acme/rocket", "Rocket deploys in a second.")
    model.asides.append(summarise)
