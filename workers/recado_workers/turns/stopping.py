"""Work that /stop can interrupt."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from recado_core.mailbox import activity
from recado_core.mailbox.messages import Origin
from recado_core.process.background import cancel
from recado_core.storage.store import Store

T = TypeVar("T")
_WATCH_SECONDS = 0.3


class Stopped(Exception):
    """The work has been cancelled, and has cleaned up."""


async def unless_stopped(
    store: Store,
    origin: Origin,
    work: Coroutine[Any, Any, T],
    meanwhile: Callable[[], Awaitable[None]] | None = None,
) -> T:
    """Await work, unless /stop comes first.

    `meanwhile` is called a few times a second. If it raises, the work is cancelled too.
    """
    task = asyncio.create_task(work, name=f"Work for {origin.conversation}")
    finished = False
    try:
        while not (finished := bool((await asyncio.wait([task], timeout=_WATCH_SECONDS))[0])):
            if await activity.is_stopped(store, origin):
                raise Stopped
            if meanwhile:
                await meanwhile()
        return task.result()
    finally:
        if not finished:
            await cancel([task])
