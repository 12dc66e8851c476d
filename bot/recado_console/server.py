"""Serving the application on the console's port."""

import asyncio
import contextlib
import functools
import socket
from collections.abc import Awaitable, Callable, Iterator

import uvicorn

from recado_console import sessions
from recado_core.errors import SetupError
from recado_core.process.resources import Resources
from recado_core.settings import Settings


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the command that runs it decides when to stop


def listen(settings: Settings) -> socket.socket:
    host, port = settings.console_host, settings.console_port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        # Connections inherit it. Without it, each page's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise SetupError(
            f"Cannot listen on {host}:{port}: {reason}. If Recado is not already running, "
            "change RECADO_CONSOLE_PORT or RECADO_CONSOLE_HOST."
        ) from None


def _on_first_request(resources: Resources) -> Callable[..., Awaitable[None]]:
    """Most days no one opens the console, so its pages are not loaded until someone does."""

    @functools.cache
    def console() -> Callable[..., Awaitable[None]]:
        from recado_console.app import Console

        return Console(resources)

    return lambda *request: console()(*request)


async def serve(settings: Settings, listener: socket.socket, stop: asyncio.Event) -> None:
    async with Resources(settings) as resources:
        config = uvicorn.Config(
            _on_first_request(resources),
            interface="asgi3",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,  # it would hold sign-in codes and searches
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        # Printed, not logged: it is for whoever started the command, whatever the log's level.
        print(
            f"Console: {await sessions.new_link(resources.store, settings)}\n"
            f"This link signs in once, within {sessions.LINK_SECONDS // 60} minutes. "
            "`recado console --link` prints another.",
            flush=True,
        )
        server = _Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            await stop.wait()
        finally:
            server.should_exit = True
            await serving
