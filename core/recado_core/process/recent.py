"""What a process has worked out lately. Subclass it, and get it with `resources.get`."""

import asyncio
from typing import Any

from cachetools import TTLCache

from recado_core.process.resources import Resources


class Recent(TTLCache[Any, Any]):
    seconds = 900

    def __init__(self, _: Resources) -> None:
        super().__init__(maxsize=10_000, ttl=self.seconds)

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        # It may be private, so it goes in time even if no one looks again.
        asyncio.get_running_loop().call_later(self.seconds + 1, self.expire)

    async def close(self) -> None:
        self.clear()
