"""`recado run --trial`: whether a release has started properly."""

import asyncio
import importlib
import pkgutil
import time
from collections.abc import Sequence

import recado_bot.adapters
import recado_console
from recado_console import lookups
from recado_core.errors import SetupError
from recado_core.oversight import health
from recado_core.settings import Settings
from recado_core.storage.store import Store

_START_SECONDS = 180  # the first start also compiles what it loads
_SETTLING_SECONDS = 2


async def until_it_works(store: Store, apps: Sequence[str], deaths: Sequence[str]) -> None:
    """Wait for a worker that answers, a gateway, and each of `apps`. Raises `SetupError`.

    `deaths` gains a line when a process ends.
    """
    began = time.time()
    while not deaths and (missing := await _missing(store, apps, began)):
        if time.time() > began + _START_SECONDS:
            raise SetupError(f"After {_START_SECONDS} seconds, {'; '.join(missing)}.")
        await asyncio.sleep(0.2)
    if not deaths:
        await lookups.tools(store)
        _load_the_rest()
        await asyncio.sleep(_SETTLING_SECONDS)
    if deaths:
        raise SetupError(" ".join(deaths))


async def without_serving(settings: Settings, apps: Sequence[str]) -> None:
    """Load every part and sign in to `apps`, but take no message and do no work.

    Raises `SetupError`.
    """
    from recado_bot.adapters.configured import check_apps
    from recado_workers.runtime.services import Services
    from recado_workers.runtime.worker import load_everything

    importlib.import_module("recado_bot.gateway")
    _load_the_rest()
    load_everything()
    await Services(settings).close()
    found = await check_apps(settings)
    if problems := [f"{app}: {one}" for app in apps for one in found.get(app, ()) if one.fatal]:
        raise SetupError(" ".join(problems))


def _load_the_rest() -> None:
    """Import the apps and the console's pages, which load only when they are first used."""
    for package in (recado_bot.adapters, recado_console):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)


async def _missing(store: Store, apps: Sequence[str], since: float) -> list[str]:
    parts = {
        name: part for name, part in (await health.live_parts(store)).items() if part.at > since
    }
    roles = {name.partition(":")[0] for name in parts}
    absent = [f"no {role} is running" for role in ("worker", "gateway") if role not in roles]
    problems = {app: parts[app].problem if app in parts else "not connected" for app in apps}
    return absent + [f"{app}: {problem}" for app, problem in problems.items() if problem]


async def connected_apps(settings: Settings, store: Store) -> list[str]:
    parts = await health.live_parts(store)
    return [app for app in settings.platforms if app in parts and not parts[app].problem]
