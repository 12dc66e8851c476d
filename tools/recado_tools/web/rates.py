"""Outside services' rate limits, shared by all workers through Redis."""

import asyncio
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from limits import RateLimitItemPerSecond
from limits.aio.storage import RedisStorage
from limits.aio.strategies import MovingWindowRateLimiter

from recado_core.storage.declared import wordless
from recado_core.storage.store import Store
from recado_tools.web.errors import WebError

_LONGEST_PAUSE = 3600


class RateLimited(WebError):
    def __init__(self, service: str, seconds: float) -> None:
        super().__init__(f"{service}'s rate limit is used up for the next {math.ceil(seconds)} s")
        self.seconds = seconds


def _limiter(store: Store) -> MovingWindowRateLimiter:
    pool: Any = store.redis.connection_pool
    return MovingWindowRateLimiter(
        RedisStorage(
            "async+redis://", implementation="redispy", key_prefix="rate", connection_pool=pool
        )
    )


@dataclass(frozen=True)
class Rate:
    service: str
    windows: Mapping[int, int]  # seconds -> the most requests in any stretch that long

    async def take(self, store: Store, count: int = 1, *, patience: float = 20) -> None:
        """Wait for room. Raises `RateLimited` at once if that would take more than `patience`."""
        deadline = time.monotonic() + patience

        async def wait(seconds: float) -> None:
            if time.monotonic() + seconds > deadline:
                raise RateLimited(self.service, seconds)
            await asyncio.sleep(seconds)

        while (paused := await store.redis.pttl(f"rate:{self.service}:paused")) > 0:
            await wait(paused / 1000)
        limiter = _limiter(store)
        # The longest first, since a place in a short window would go stale during a long wait.
        for seconds, most in sorted(self.windows.items(), reverse=True):
            window = RateLimitItemPerSecond(most, seconds)
            while not await limiter.hit(window, self.service, cost=min(count, most)):
                room_at = (await limiter.get_window_stats(window, self.service)).reset_time
                await wait(max(room_at - time.time(), 0.05))

    async def pause(self, store: Store, seconds: float) -> None:
        """The service said to slow down, so every worker does."""
        milliseconds = max(round(min(seconds, _LONGEST_PAUSE) * 1000), 1)
        await store.redis.set(f"rate:{self.service}:paused", 1, px=milliseconds)


DATA = wordless("rates", "rate:*", lasts="as long as its limit's window")
