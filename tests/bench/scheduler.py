"""How long the scheduler's tick takes as schedules are added, on a real Redis.

python -m tests.bench.scheduler
"""

import asyncio
import collections
import contextlib
import itertools
import statistics
import tempfile
import time

from recado_cli.stores import running_stores
from recado_core.settings import Settings
from recado_workers.runtime.loading import load_handlers
from recado_workers.runtime.scheduler import tick
from tests.support.scheduler import ACCOUNT, fill

ROUNDS = 300


async def main():
    """The two stores take turns, so that the machine's load falls on both alike."""
    load_handlers()
    async with contextlib.AsyncExitStack() as stack:
        stores, seconds = {}, collections.defaultdict(list)
        for size in (10, 10_000):
            home = stack.enter_context(tempfile.TemporaryDirectory())
            settings = Settings(home=home, owners=ACCOUNT, timezone="UTC")
            stores[size] = await stack.enter_async_context(running_stores(settings))
            await fill(stores[size], size, time.time() + 86_400)
        for _, due, (size, store) in itertools.product(range(ROUNDS), (0, 1), stores.items()):
            await fill(store, due, time.time() - 1)
            began = time.perf_counter()
            await tick(store, settings)
            seconds[due, size].append(time.perf_counter() - began)
    for (due, size), taken in seconds.items():
        print(f"{due} due, {size:>6} stored: median {statistics.median(taken) * 1000:.2f} ms")


if __name__ == "__main__":
    asyncio.run(main())
