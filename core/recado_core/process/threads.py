"""Threads that recall never has to share with files, or with anyone's long job."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

_FOR_RECALL = ThreadPoolExecutor(4, "recall")
_FOR_THE_REST = 32  # most only wait, for a disk or a server


async def for_recall(function: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_FOR_RECALL, function, *arguments)


def widen_the_default_pool() -> None:
    """Give the event loop more threads than the six that it has on two cores."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_FOR_THE_REST))
