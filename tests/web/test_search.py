import asyncio

import pytest

from recado_core.identity.people import Person
from recado_core.storage.store import Store
from recado_tools.web.errors import WebError
from recado_tools.web.rates import Rate, RateLimited
from recado_tools.web.search import Region, SearchHit, search
from tests.standins.web import TINYFISH_KEY

FERRY = ("Ferry times", "https://ferry.test/times", "It leaves at nine.")
QUERY = "ferry & tides #1 ¿mañana?"


@pytest.fixture
def with_key(monkeypatch):
    monkeypatch.setenv("TINYFISH_API_KEY", TINYFISH_KEY)


async def test_searxng(resources, searxng):
    assert await search(resources, QUERY) == []
    searxng.hits = [FERRY, FERRY, ("Odd", "javascript:x", ""), (None, "http://a.test/", None)]
    assert await search(resources, QUERY) == [
        SearchHit(*FERRY),
        SearchHit("", "http://a.test/", ""),
    ]
    assert searxng.queries == [QUERY, QUERY]


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("formats", ["html"], "search.formats"),
        ("unresponsive", [["bing", "timeout"]], "blocked: 1 of SearXNG's engines"),
        ("limited", True, "limiter"),
    ],
)
async def test_searxngs_faults_are_named(resources, searxng, name, value, reason):
    setattr(searxng, name, value)
    with pytest.raises(WebError, match=reason):
        await search(resources, QUERY)


async def test_tinyfish_comes_first_and_searxng_stands_in(resources, tinyfish, searxng, with_key):
    tinyfish.hits = [FERRY]
    tinyfish.failures.append((503, {}))
    assert await search(resources, QUERY) == [SearchHit(*FERRY)]
    assert (tinyfish.queries, searxng.queries) == ([QUERY], [])
    tinyfish.failures.append((402, {}))
    assert await search(resources, QUERY) == []
    assert searxng.queries == [QUERY]


@pytest.mark.settings(searxng_url=None)
async def test_tinyfishs_faults_are_named_without_the_query(
    resources, tinyfish, duckduckgo, with_key
):
    for status, reason in {400: "400", 401: "TINYFISH_API_KEY", 402: "credit"}.items():
        tinyfish.failures.append((status, {}))
        with pytest.raises(WebError, match=reason) as raised:
            await search(resources, QUERY)
        assert "ferry" not in str(raised.value)
    tinyfish.failures.append((429, {"Retry-After": "900"}))
    for _ in range(2):
        with pytest.raises(RateLimited):
            await search(resources, QUERY)
    assert tinyfish.queries == duckduckgo.queries == []


@pytest.mark.settings(searxng_url=None)
async def test_with_nothing_set_up_ddgs_searches(resources, duckduckgo):
    assert await search(resources, "ferry") == []
    duckduckgo.hits = [FERRY]
    assert await search(resources, "ferry") == [SearchHit(*FERRY)]


@pytest.mark.parametrize("query", [" ", "x" * 501])
async def test_a_query_has_limits(resources, query):
    with pytest.raises(WebError, match="1 to 500"):
        await search(resources, query)


async def test_workers_share_one_rate_limit(resources):
    rate, other = Rate("Service", {600: 5, 3600: 100}), Store(resources.settings.store_url)
    await rate.take(other, 2)
    takes = [rate.take(store) for store in (resources.store, other) * 5]
    outcomes = await asyncio.gather(*takes, return_exceptions=True)
    await other.close()
    assert outcomes.count(None) == 3
    assert all(500 < refused.seconds <= 600 for refused in outcomes if refused)


async def test_a_short_wait_for_room_is_waited_out(store):
    rate = Rate("Service", {1: 1, 600: 10})
    await rate.take(store)
    with pytest.raises(RateLimited):
        await rate.take(store, patience=0)
    assert await rate.take(store) is None


@pytest.mark.settings(searxng_url=None)
async def test_a_blocked_search_is_not_an_empty_one(resources, duckduckgo):
    duckduckgo.is_blocking = True
    with pytest.raises(WebError, match="the search is blocked"):
        await search(resources, "ferry")


@pytest.mark.parametrize(
    ("zone", "language", "region"),
    [("Europe/Vienna", "de", "at-de"), ("Europe/London", "en", "uk-en"), ("UTC", "en", "us-en")],
)
@pytest.mark.settings(searxng_url=None)
async def test_a_search_is_in_the_persons_region(resources, duckduckgo, zone, language, region):
    person = Person(id="p1", accounts=("telegram:1",), name="Ada", timezone=zone)
    await search(resources, "ferry", Region.of(person, resources.settings, language))
    assert duckduckgo.region == region
