"""The search service. Search works without one, so the first set-up does not ask."""

import asyncio

from recado_cli.stores import running_stores
from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Changes, Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.errors import SetupError
from recado_core.process.resources import Resources
from recado_core.settings import Settings

_KEY, _URL = "TINYFISH_API_KEY", "RECADO_SEARXNG_URL"


def _run(setup: Setup) -> None:
    options = [("TinyFish, with a key", _KEY), ("Your own SearXNG", _URL), ("No key", "")]
    chosen = prompts.choose("Search with", options)
    neither: Changes = {_KEY: None, _URL: None}

    def attempt() -> Changes:
        if chosen == _KEY:
            changes = {_KEY: prompts.ask_key("TinyFish key", setup.get(_KEY))}
        else:
            changes = {_URL: prompts.ask("SearXNG's URL", setup.get(_URL))}
        with setup.trying({**neither, **changes}) as settings:
            asyncio.run(_check(settings))
        return changes if chosen == _KEY else {**neither, **changes}  # a key would come first

    setup.save(prompts.until_right(attempt) if chosen else neither)
    prompts.good("A test search worked." if chosen else "Search needs no key.")


async def _check(settings: Settings) -> None:
    from recado_tools.web.errors import WebError
    from recado_tools.web.search import search

    async with running_stores(settings), Resources(settings) as resources:
        try:
            await search(resources, "weather")
        except WebError as error:
            raise SetupError(f"{error}.") from None


def _current(setup: Setup) -> str | None:
    return "TinyFish" if setup.get(_KEY) else "SearXNG" if setup.get(_URL) else None


STEP = SetupStep(50, "Web search", _run, _current, "with no key", at_first=lambda _: False)
