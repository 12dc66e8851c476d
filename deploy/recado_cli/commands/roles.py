"""recado gateway, worker and console: one role alone."""

import asyncio
import gc
import importlib
import sys
from collections.abc import Awaitable, Callable
from typing import Annotated

import typer

from recado_cli.commands import app, prepare, stop_on_signal
from recado_cli.stores import running_stores
from recado_cli.supervisor import stop_with_parent
from recado_core.oversight import health
from recado_core.oversight.logs import start_logging
from recado_core.process import heap, lean_imports, threads
from recado_core.settings import Settings, load_settings

Supervised = Annotated[bool, typer.Option("--supervised", hidden=True)]


@app.command()
def gateway(supervised: Supervised = False) -> None:
    """Run only the gateway, which talks to the chat apps."""

    async def serve(settings: Settings, stop: asyncio.Event) -> None:
        from recado_bot.adapters.configured import gateway_adapters
        from recado_bot.gateway import run_gateway

        adapters = gateway_adapters(settings)
        _loaded()
        await run_gateway(settings, adapters, stop)

    asyncio.run(_play("gateway", serve, supervised))


@app.command()
def worker(supervised: Supervised = False) -> None:
    """Run only a worker, which runs turns."""

    async def serve(settings: Settings, stop: asyncio.Event) -> None:
        from recado_workers.runtime.worker import Worker

        load_worker()
        _loaded()
        await Worker(settings).run(stop)

    asyncio.run(_play("worker", serve, supervised))


@app.command()
def console(
    link: Annotated[
        bool, typer.Option("--link", help="Only print a new sign-in link for the running console.")
    ] = False,
) -> None:
    """Run only the web console."""

    async def serve(settings: Settings, stop: asyncio.Event) -> None:
        from recado_console import server

        listener = server.listen(settings)
        _loaded()
        await server.serve(settings, listener, stop)

    async def print_link(settings: Settings) -> None:
        from recado_console import sessions

        async with running_stores(settings) as store:
            print(await sessions.new_link(store, settings))
            if not settings.redis_url and not await health.live_parts(store):
                print(f"Recado is not running in {settings.home}. Start it first.", file=sys.stderr)

    if link:
        asyncio.run(print_link(prepare("console", quiet=True)))
    else:
        asyncio.run(_play("console", serve, supervised=False))


def load_what_all_need() -> None:
    """The collector stays off until `_loaded`."""
    gc.disable()
    heap.share_between_threads()
    with lean_imports.without("httpx._main"):  # its own command, which brings rich and pygments
        importlib.import_module("httpx")


def load_gateway() -> None:
    importlib.import_module("recado_bot.gateway")


def load_worker() -> None:
    from recado_workers.runtime.worker import load_everything

    load_everything()


def _loaded() -> None:
    """Libraries' objects live for ever. Scanning them would slow the start, and stall replies."""
    gc.freeze()
    gc.enable()


async def _play(
    role: str, serve: Callable[[Settings, asyncio.Event], Awaitable[None]], supervised: bool
) -> None:
    load_what_all_need()
    threads.widen_the_default_pool()
    stop = stop_on_signal()
    if supervised:  # the parent has checked the settings, and keeps the stores
        settings = load_settings()
        start_logging(settings, role)
        stop_with_parent(stop)
        await serve(settings, stop)
    else:
        settings = prepare(role)
        async with running_stores(settings):
            await serve(settings, stop)
