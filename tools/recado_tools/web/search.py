"""Searching the web, with whichever service is configured."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from recado_core.identity.people import Person
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.text.markdown import shorten
from recado_tools.web.errors import WebError
from recado_tools.web.providers import TINYFISH_ADVICE, WebProvider, tinyfish_headers
from recado_tools.web.rates import Rate

log = logging.getLogger(__name__)

LONGEST_QUERY = 500

_TINYFISH = WebProvider(Rate("TinyFish search", {60: 30, 3600: 500}), TINYFISH_ADVICE)
_SEARXNG = WebProvider(
    Rate("SearXNG", {}),  # the operator's own server, which answers 429 if it has a limit
    {
        403: "The owner should add json to search.formats in its settings.yml",
        404: "The owner should check RECADO_SEARXNG_URL",
        429: "Its limiter is on. The owner should turn it off, or list this machine in pass_ip",
    },
)
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")  # finding nothing there says nothing of the web
_DDGS = Rate("Keyless search", {1: 1, 60: 20})  # none is published; engines block what is faster


@dataclass(frozen=True)
class SearchHit:
    title: str
    url: str
    snippet: str


@dataclass(frozen=True)
class Region:
    """Where a person searches from."""

    language: str = "en"
    country: str | None = None  # its ISO code

    @classmethod
    def of(cls, person: Person, settings: Settings, language: str) -> "Region":
        from babel.core import get_global

        zone = person.zone(settings).key
        canonical = get_global("zone_aliases").get(zone, zone)
        country = get_global("zone_territories").get(canonical, "")
        is_known = country.isalpha() and country != "ZZ"  # Unicode's code for no country
        return cls(language, country if is_known else None)


class _Row(BaseModel):
    """A result from any of the three."""

    url: str | None = Field(None, validation_alias=AliasChoices("url", "href"))
    title: str | None = None
    snippet: str | None = Field(None, validation_alias=AliasChoices("snippet", "content", "body"))


class _Answer(BaseModel):
    results: list[_Row]
    unresponsive_engines: list[Any] = []


async def search(
    resources: Resources,
    query: str,
    region: Region | None = None,
    *,
    limit: int = 8,
    last_week: bool = False,
) -> list[SearchHit]:
    """The best results first; none if nothing matches. Raises `WebError`."""
    query = " ".join(query.split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise WebError(f"a query must have 1 to {LONGEST_QUERY} characters")
    return _hits(await _rows(resources, query, region or Region(), last_week))[:limit]


async def _rows(resources: Resources, query: str, region: Region, last_week: bool) -> list[_Row]:
    # Never on to ddgs after a failure: the operator chose who may see the queries.
    settings, store = resources.settings, resources.store
    if headers := tinyfish_headers():
        url, params = settings.tinyfish_search_url, {"query": query}
        params |= {"recency_minutes": str(7 * 24 * 60)} if last_week else {}
        params |= (
            {"location": region.country, "language": region.language} if region.country else {}
        )
        try:
            answer = await _TINYFISH.ask(store, _Answer, "GET", url, params=params, headers=headers)
            return answer.results
        except WebError as error:
            if not settings.searxng_url:
                raise
            log.warning("Searching with SearXNG instead: %s", error)
    if settings.searxng_url:
        url = f"{settings.searxng_url.removesuffix('/search')}/search"
        params = {"q": query, "format": "json"} | ({"time_range": "week"} if last_week else {})
        params |= {"language": f"{region.language}-{region.country}"} if region.country else {}
        answer = await _SEARXNG.ask(store, _Answer, "GET", url, params=params)
        if not answer.results and (silent := len(answer.unresponsive_engines)):
            raise WebError(f"the search is blocked: {silent} of SearXNG's engines did not answer")
        return answer.results
    await _DDGS.take(store)
    return await asyncio.to_thread(_ddgs, query, region, "w" if last_week else None)


def _ddgs(query: str, region: Region, timelimit: str | None) -> list[_Row]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    country = {None: "us", "GB": "uk"}.get(region.country) or str(region.country).lower()
    options = {"region": f"{country}-{region.language}", "timelimit": timelimit}
    try:
        return [_Row.model_validate(row) for row in DDGS().text(query, max_results=10, **options)]
    except DDGSException as error:
        log.debug("ddgs failed: %s", error)
    return _from_one_engine(query, options)


def _from_one_engine(query: str, options: dict[str, Any]) -> list[_Row]:
    """Ask the engines in turn. Together, ddgs reports their refusals as "no results"."""
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    for name, engine in ENGINES["text"].items():
        if name not in _ENCYCLOPEDIAS:
            try:
                if (rows := engine(timeout=3).search(query, **options)) is not None:
                    return [_Row.model_validate(vars(row)) for row in rows]
            except DDGSException as error:
                log.debug("%s failed: %s", name, error)
    raise WebError(
        "the search is blocked: no keyless engine would answer. For steadier search, the owner "
        "can set TINYFISH_API_KEY or RECADO_SEARXNG_URL"
    )


def _hits(rows: Iterable[_Row]) -> list[SearchHit]:
    hits: dict[str, SearchHit] = {}
    for row in rows:
        url = (row.url or "").strip().replace(" ", "%20")
        if url.startswith(("http://", "https://")) and url.isprintable() and len(url) <= 2000:
            hits.setdefault(url, SearchHit(_line(row.title, 200), url, _line(row.snippet, 400)))
    return list(hits.values())


def _line(text: str | None, chars: int) -> str:
    return shorten(" ".join((text or "").split()), chars)
