"""recado run"""

import asyncio
import contextlib
import gc
import logging
import os
import socket
import sys
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from recado_cli import locks
from recado_cli.commands import app, prepare, roles, stop_on_signal
from recado_cli.forks import forking
from recado_cli.stores import make_folders, running_stores
from recado_cli.supervisor import Service, gateway_service, supervising, worker_service
from recado_cli.updating import handover
from recado_core.process import program
from recado_core.settings import Settings
from recado_core.storage.store import Store

log = logging.getLogger(__name__)


@app.command()
def run(
    trial: Annotated[bool, typer.Option("--trial", hidden=True)] = False,
    dry_trial: Annotated[bool, typer.Option("--dry-trial", hidden=True)] = False,
    apps: Annotated[list[str] | None, typer.Option("--app", hidden=True)] = None,
) -> None:
    """Start and supervise everything."""
    if os.isatty(0) and os.isatty(1):
        from recado_cli.wizard import flow

        if flow.init_if_due() is flow.Ending.AS_A_SERVICE:
            return
    command, env = program.path(), dict(os.environ)  # before the files' settings join it
    settings = prepare("run")
    if dry_trial:
        return asyncio.run(_try_dry(settings, apps or []))
    roles.load_what_all_need()
    with forking() as fork:
        play_worker = partial(roles.worker, supervised=True)
        workers = [
            worker_service(settings, fork("worker", roles.load_worker, play_worker))
            for _ in range(settings.workers)
        ]
        play_gateway = partial(roles.gateway, supervised=True)
        gateway = gateway_service(fork("gateway", roles.load_gateway, play_gateway))
        gc.enable()
        if trial:
            return asyncio.run(_try(settings, gateway, workers, apps or []))
        was_asked_to_update = asyncio.run(_run(settings, gateway, workers, env))
    if was_asked_to_update:
        sys.stdout.flush()
        os.execve(
            command, [str(command), "run"], env
        )  # so a terminal or a service manager sees no end


async def _run(
    settings: Settings, gateway: Service, workers: list[Service], env: dict[str, str]
) -> bool:
    """Serve until told to stop. Returns whether to start again, as whichever release is left."""
    from recado_console import server

    stop, listener = stop_on_signal(), server.listen(settings)
    _warn_of_what_is_missing(settings)
    make_folders(settings)
    with locks.holding(locks.of_run(settings)), contextlib.ExitStack() as switching:
        async with _serving(settings, listener, gateway, workers) as store:
            if (request := await handover.next_request(settings, stop)) is None:
                log.info("Stopping. Running turns get %g s to finish.", settings.drain_seconds)
                return False
            switching.enter_context(locks.holding(locks.of_switch(settings)))
            log.info("Stopping for an update.")
            from recado_cli.updating import switch, trial

            apps = await trial.connected_apps(settings, store)
        failure = await switch.on_request(request, settings, env, apps)
        switching.close()
        handover.answer(settings, failure)
    return not stop.is_set()


async def _try(
    settings: Settings, gateway: Service, workers: list[Service], apps: list[str]
) -> None:
    """Start everything, see that it works, and stop. Raises `SetupError`."""
    from recado_cli.updating import trial
    from recado_console import server

    deaths = list[str]()
    gateway, *workers = (replace(one, on_death=deaths.append) for one in (gateway, *workers))
    async with _serving(settings, server.listen(settings), gateway, workers) as store:
        await trial.until_it_works(store, apps, deaths)


async def _try_dry(settings: Settings, apps: list[str]) -> None:
    from recado_cli.updating import trial

    async with running_stores(settings):
        await trial.without_serving(settings, apps)


@contextlib.asynccontextmanager
async def _serving(
    settings: Settings, listener: socket.socket, gateway: Service, workers: list[Service]
) -> AsyncIterator[Store]:
    from recado_cli.wizard import held
    from recado_console import server

    root, closing = program.checkout(), asyncio.Event()
    with locks.holding(root) if root else contextlib.nullcontext(), listener:
        # They stop in reverse: workers finish their turns, the gateway delivers, Redis goes last.
        async with running_stores(settings) as store, supervising(gateway), supervising(*workers):
            await held.release(settings)  # left by a set-up that was interrupted
            console = asyncio.create_task(server.serve(settings, listener, closing))
            try:
                yield store
            finally:
                closing.set()
                await console


def _warn_of_what_is_missing(settings: Settings) -> None:
    if not settings.model:
        log.warning(
            "No model is set up. Run `recado init`, or set RECADO_MODEL and its provider's key in "
            ".env."
        )
    if settings.platforms and not settings.owners:
        log.warning("No owner is set. Run `recado init`, or set RECADO_OWNERS.")
    if not settings.platforms:
        log.warning(
            "No chat app is set up. Run `recado init`, set RECADO_TELEGRAM_TOKEN, or use "
            "`recado chat`."
        )
