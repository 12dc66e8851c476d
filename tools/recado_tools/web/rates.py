"""Outside services' rate limits, shared by all workers through Redis."""

import asyncio
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass

from recado_core.identity.ids import new_id
from recado_core.storage.declared import wordless
from recado_core.storage.store import Store
from recado_tools.web.errors import WebError

# Returns the milliseconds to wait, or 0 once the requests are counted. ARGV holds a unique name,
# the number of requests, then each window as (milliseconds, most). Only Redis's clock is read.
_TAKE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local count, wait, longest = tonumber(ARGV[2]), math.max(redis.call('PTTL', KEYS[2]), 0), 0
for i = 3, #ARGV, 2 do
    local span, place = tonumber(ARGV[i]), math.max(ARGV[i + 1] - count, 0)
    local blocking = redis.call('ZREVRANGE', KEYS[1], place, place, 'WITHSCORES')[2]
    if blocking then wait = math.max(wait, blocking + span - now) end
    longest = math.max(longest, span)
end
if wait > 0 or longest == 0 then return wait end
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - longest)
for n = 1, count do redis.call('ZADD', KEYS[1], now, ARGV[1] .. n) end
redis.call('PEXPIRE', KEYS[1], longest)
return 0
"""
_LONGEST_PAUSE = 3600


class RateLimited(WebError):
    def __init__(self, service: str, seconds: float) -> None:
        super().__init__(f"{service}'s rate limit is used up for the next {math.ceil(seconds)} s")
        self.seconds = seconds


@dataclass(frozen=True)
class Rate:
    service: str
    windows: Mapping[float, int]  # seconds -> the most requests in any stretch that long

    async def take(self, store: Store, count: int = 1, *, patience: float = 20) -> None:
        """Wait for room. Raises `RateLimited` at once if that would take more than `patience`."""
        keys = (f"rate:{self.service}", f"rate:{self.service}:paused")
        windows = [n for span, most in self.windows.items() for n in (round(span * 1000), most)]
        deadline = time.monotonic() + patience
        while wait := await store.redis.eval(_TAKE, 2, *keys, new_id(), count, *windows) / 1000:
            if time.monotonic() + wait > deadline:
                raise RateLimited(self.service, wait)
            await asyncio.sleep(wait)

    async def pause(self, store: Store, seconds: float) -> None:
        """The service said to slow down, so every worker does."""
        milliseconds = max(round(min(seconds, _LONGEST_PAUSE) * 1000), 1)
        await store.redis.set(f"rate:{self.service}:paused", 1, px=milliseconds)


DATA = wordless("rates", "rate:*", lasts="as long as its limit's window")
