"""Long-running asyncio work whose failures are logged, never lost."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from typing import Any, NoReturn

import redis

from recado_core.storage.lease import LeaseLost

log = logging.getLogger(__name__)


def first_cause(error: BaseException) -> BaseException:
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def log_failure(what: str, error: BaseException) -> None:
    """Log a failure: one line for an outage, which is expected, and a traceback for anything else."""
    if isinstance(error := first_cause(error), redis.RedisError | LeaseLost):
        log.warning("%s was interrupted: %s", what, error)
    else:
        log.error("%s failed", what, exc_info=error)


async def repeat(
    what: str, step: Callable[[], Awaitable[object]], pause: float, *, pause_first: bool = False
) -> NoReturn:
    """Run `step` for ever, `pause` seconds after it last ended or failed."""
    if pause_first:
        await asyncio.sleep(pause)
    while True:
        try:
            await step()
        except Exception as error:  # noqa: BLE001 - logged, and the next round tries again
            log_failure(what, error)
        await asyncio.sleep(pause)


async def cancel(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel tasks and wait until they have cleaned up. They end even if the wait is cancelled."""
    for task in (started := set(tasks)):
        _insist(task)
    if started:
        await asyncio.wait(started)
    for task in started:
        if not task.cancelled() and (error := task.exception()):
            log_failure(task.get_name(), error)


def _insist(task: asyncio.Task[Any]) -> None:
    """Asks again each second: some libraries swallow a cancellation that races with a reply."""
    if task.cancel():
        again = task.get_loop().call_later(1, _insist, task)
        task.add_done_callback(lambda _: again.cancel())


@contextlib.asynccontextmanager
async def alongside(*work: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """Run coroutines for as long as the block does."""
    tasks = [asyncio.create_task(coroutine, name=repr(coroutine)) for coroutine in work]
    try:
        yield
    finally:
        await cancel(tasks)
