"""Walking the declarations, in a thread with its own event loop and connection.

Matching thousands of records takes seconds of CPU, which no other chat should wait for.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from recado_core.process.resources import Resources
from recado_core.storage.store import Batch, Store

T = TypeVar("T")


async def walk(resources: Resources, batch: Batch, visit: Callable[..., Awaitable[T]]) -> T:
    """Take every kind of data through one operation.

    `visit` gets the fields of a `Walk`, as keywords. What it adds ends up in `batch`.
    """
    loop = asyncio.get_running_loop()

    def with_resources(work: Callable[[Resources], Coroutine[Any, Any, Any]]) -> Awaitable[Any]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(resources), loop))

    async def in_thread() -> tuple[T, Batch]:
        own = Store(resources.settings.store_url).batch()
        try:
            result = await visit(
                batch=own, settings=resources.settings, with_resources=with_resources
            )
        finally:
            await own.store.close()
        return result, own

    # Not the default pool: `with_resources` may need one of its threads.
    pool = ThreadPoolExecutor(1, "walk")
    try:
        result, filled = await loop.run_in_executor(pool, asyncio.run, in_thread())
    finally:
        pool.shutdown(wait=False)
    batch.extend(filled)
    return result
