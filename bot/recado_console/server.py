"""Serving the application on the console's port."""

import asyncio
import contextlib
import socket
from collections.abc import Iterator

import uvicorn

from recado_console.app import create_app
from recado_core.errors import SetupError
from recado_core.settings import Settings
from recado_core.store import Store


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the command that runs it decides when to stop


def listen(settings: Settings) -> socket.socket:
    host, port = settings.console_host, settings.console_port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. If Recado is not already running, "
            "change RECADO_CONSOLE_PORT or RECADO_CONSOLE_HOST."
        ) from None


async def serve(settings: Settings, listener: socket.socket, stop: asyncio.Event) -> None:
    store = Store(settings.store_url)
    config = uvicorn.Config(
        create_app(settings, store), log_config=None, lifespan="off", timeout_graceful_shutdown=1
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await stop.wait()
    finally:
        server.should_exit = True
        await serving
        await store.close()
