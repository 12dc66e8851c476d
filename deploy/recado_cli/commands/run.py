"""recado run"""

import asyncio
import gc
import logging
import os
from functools import partial

from recado_cli.commands import app, prepare, roles, stop_on_signal
from recado_cli.forks import forking
from recado_cli.stores import running_stores
from recado_cli.supervisor import Service, gateway_service, supervising, worker_service
from recado_core.settings import Settings

log = logging.getLogger(__name__)


@app.command()
def run() -> None:
    """Start and supervise everything."""
    if os.isatty(0) and os.isatty(1):
        from recado_cli.wizard import flow

        flow.init_if_due()
    settings = prepare("run")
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
        asyncio.run(_run(settings, gateway, workers))


async def _run(settings: Settings, gateway: Service, workers: list[Service]) -> None:
    from recado_cli.wizard import held
    from recado_console import server

    stop, listener = stop_on_signal(), server.listen(settings)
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
    # They stop in reverse: workers finish their turns, the gateway delivers them, Redis goes last.
    async with running_stores(settings), supervising(gateway), supervising(*workers):
        await held.release(settings)  # left by a set-up that was interrupted
        await server.serve(settings, listener, stop)
        log.info("Stopping. Running turns get %g s to finish.", settings.drain_seconds)
