import asyncio
import contextlib

import pytest

from recado_core.process.background import alongside
from tests.support.waiting import until


async def test_work_ends_even_if_the_wait_for_its_end_is_interrupted():
    swallowed, ended = asyncio.Event(), []

    async def deaf_at_first():
        with contextlib.suppress(asyncio.CancelledError):  # as when it races with Redis's reply
            await asyncio.Event().wait()
        swallowed.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.append(True)

    async def block():
        async with alongside(deaf_at_first()):
            await asyncio.sleep(0)

    outer = asyncio.create_task(block())
    await swallowed.wait()
    outer.cancel()
    with pytest.raises(asyncio.CancelledError):
        await outer
    assert await until(lambda: ended) == [True]
