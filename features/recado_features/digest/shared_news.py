"""Many digests are due in the same minute, so a worker asks each source once for all of them."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from recado_core.process import clock
from recado_core.process.background import cancel
from recado_core.process.resources import Resources

T = TypeVar("T")

_KEPT_SECONDS = 600
_MOST = 300


class SharedNews:
    def __init__(self, _: Resources) -> None:
        self._asked: dict[str, tuple[float, asyncio.Task[Any]]] = {}

    async def once(self, key: str, ask: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """A failure is not kept. `ask` must end by itself."""
        now = clock.now()
        fresh = [pair for pair in self._asked.items() if now - pair[1][0] < _KEPT_SECONDS]
        self._asked = dict(fresh[-_MOST:])
        if key not in self._asked:
            self._asked[key] = (now, task := asyncio.create_task(ask(), name="A digest's source"))
            task.add_done_callback(lambda done: self._drop_if_failed(key, done))
        result: T = await asyncio.shield(self._asked[key][1])
        return result

    def _drop_if_failed(self, key: str, task: asyncio.Task[Any]) -> None:
        if task.cancelled() or task.exception():
            self._asked.pop(key, None)

    async def close(self) -> None:
        await cancel([task for _, task in self._asked.values()])
