"""recado run"""

import asyncio
import logging
import os

from recado_cli.commands import app, prepare, stop_on_signal
from recado_cli.stores import running_stores
from recado_cli.supervisor import gateway_service, supervising, worker_service
from recado_core.settings import Settings

log = logging.getLogger(__name__)


@app.command()
def run() -> None:
    """Start and supervise everything."""
    if os.isatty(0) and os.isatty(1):
        from recado_cli.wizard import flow

        flow.init_if_due()
    asyncio.run(_run(prepare("run")))


async def _run(settings: Settings) -> None:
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
    workers = [worker_service(settings) for _ in range(settings.workers)]
    # They stop in reverse: workers finish their turns, the gateway delivers them, Redis goes last.
    async with running_stores(settings), supervising(gateway_service()), supervising(*workers):
        await held.release(settings)  # left by a set-up that was interrupted
        await server.serve(settings, listener, stop)
        log.info("Stopping. Running turns get %g s to finish.", settings.drain_seconds)
