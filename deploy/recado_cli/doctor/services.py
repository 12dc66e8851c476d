"""Checks of the outside services: the chat apps, the models and search."""

import shutil
from collections.abc import AsyncIterator

from recado_bot.adapters.configured import check_apps
from recado_cli.doctor import Diagnosis, fault, ok, warning
from recado_core.mailbox.later import Later
from recado_core.oversight import chosen_model
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.settings.models import Tier
from recado_core.text.catalogue import label
from recado_core.transcript import ChatMessage
from recado_tools.web.errors import WebError
from recado_tools.web.providers import tinyfish_headers
from recado_tools.web.search import search
from recado_workers.llm.engines import ENGINES
from recado_workers.llm.engines.running import ask_engine
from recado_workers.llm.errors import ModelError

_ASKED = [ChatMessage(role="user", content="Say OK.")]


async def check_chat_apps(resources: Resources) -> AsyncIterator[Diagnosis]:
    if not (found := await check_apps(resources.settings)):
        yield warning("Apps", "None is set up, so only `recado chat` works.", "Run `recado init`.")
    for platform, problems in found.items():
        if not any(problem.fatal for problem in problems):
            yield ok(platform.title(), "The bot can sign in.")
        for problem in problems:
            yield (fault if problem.fatal else warning)(platform.title(), problem.what, problem.fix)


async def check_models(resources: Resources) -> AsyncIterator[Diagnosis]:
    """Try the models.

    Each gets one request of a few tokens, which counts against the budget like any other.
    """
    settings = await chosen_model.applied(resources.store, resources.settings)
    if not settings.model:
        yield fault("Model", "None is set.", "Run `recado init`, or set RECADO_MODEL and its key.")
        return
    from recado_workers.llm.catalogue import look_up, retiring

    names = [*map(settings.model_for, Tier), settings.model_vision, *settings.fallback_models]
    for name in filter(None, dict.fromkeys(names)):
        if engine := ENGINES.get(name.partition("/")[0]):
            if shutil.which(engine.program) is None:
                what = f"`{engine.program}` is not on PATH."
                yield fault(name, what, f"Install it, then run `recado login {engine.name}`.")
                continue
            if engine.isolated:
                yield ok(name, "It has its own home, and none of its own tools.")
            else:
                what = "It cannot switch off all of its own tools, so it is not fully isolated."
                yield warning(name, what, "Use another engine if it may meet untrusted text.")
        elif not look_up(settings, name).priced:
            fix = "Set RECADO_MODEL_PRICE or RECADO_MODEL_PRICES."
            yield warning(name, "Its price is not known, so it is counted at a high one.", fix)
        if ending := retiring(name):
            fix = f"Its successor is {ending[1]}. " if ending[1] else ""
            what = f"Its maker's last day for it is {ending[0]}."
            yield warning(name, what, f"{fix}`recado init` lists current models.")
        if engine and engine.caveat:
            yield warning(name, engine.caveat, "Use a Gemini API key, or another engine.")
        try:
            await (ask_engine(settings, name, _ASKED, ()) if engine else _ask(settings, name))
            yield ok(name, "It answers.")
        except Later:
            yield warning(name, "The budget has no room for a check just now.", "Try again.")
        except ModelError as error:
            fix = (
                "" if engine else "Check its name, its key and its endpoint, or run `recado init`."
            )
            if error.kind == "budget_stop":
                fix = "Raise the limit with /usage."
            yield fault(name, label(error.kind, "en", **error.values), fix)


async def _ask(settings: Settings, name: str) -> None:
    from recado_workers.llm.call import ModelCall
    from recado_workers.llm.probe import RECADO_ITSELF
    from recado_workers.runtime.services import Services

    only = {f"model_{tier}": name for tier in Tier} | {"fallback_models": list[str]()}
    async with Services(settings.model_copy(update=only)) as services:
        await services.models.complete(
            ModelCall(RECADO_ITSELF, "doctor", _ASKED, tier=Tier.QUICK, max_tokens=16)
        )


async def check_search(resources: Resources) -> AsyncIterator[Diagnosis]:
    if not (tinyfish_headers() or resources.settings.searxng_url):
        yield ok("Search", "It uses ddgs, which needs no key.")
        return
    try:
        await search(resources, "weather")
        yield ok("Search", "A test search worked.")
    except WebError as error:
        yield fault("Search", f"{error}.", "Check TINYFISH_API_KEY or RECADO_SEARXNG_URL.")
