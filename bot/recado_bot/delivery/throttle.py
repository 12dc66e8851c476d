"""Keeping within a platform's rate limits."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

_MARGIN = 1.03  # the platform counts arrivals, which bunch up more than departures


class Window:
    """A limit of at most `count` events in any `seconds`."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count = count
        self._seconds = seconds * _MARGIN
        self._times: deque[float] = deque()
        self._turnstile = asyncio.Lock()  # first come, first served

    def used(self) -> int:
        while self._times and self._times[0] <= time.monotonic() - self._seconds:
            self._times.popleft()
        return len(self._times)

    async def take(self, ready: Callable[[], Awaitable[None]]) -> None:
        """Wait for room, and then for `ready`, keeping the place in line."""
        async with self._turnstile:
            while self.used() >= self._count:
                await asyncio.sleep(self._times[0] + self._seconds - time.monotonic())
            await ready()
            self._times.append(time.monotonic())

    def has_spare(self) -> bool:
        """Half of the window is kept for final answers."""
        return not self._turnstile.locked() and self.used() < self._count / 2

    def note(self) -> None:
        self._times.append(time.monotonic())
