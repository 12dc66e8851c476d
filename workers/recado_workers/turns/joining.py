"""A message that arrives before anything has been shown joins the turn, which starts again."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from recado_core.mailbox import inbox
from recado_core.process.background import cancel
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns.journal import Turn
from recado_workers.turns.progress import Progress

T = TypeVar("T")
_MOST_RESTARTS = 4  # so that someone who keeps typing still gets an answer
_WATCH_SECONDS = 0.15


def is_open(turn: Turn, progress: Progress) -> bool:
    shown = turn.replies or turn.told or progress.has_shown
    return not (turn.began.task or shown) and len(turn.steps) <= _MOST_RESTARTS


async def more_has_come(locked: LockedConversation, turn: Turn) -> bool:
    match await inbox.peek(locked.store, locked.conversation, 1):
        case [inbox.Said(origin=new)]:
            return (new.chat, new.person) == (turn.origin.chat, turn.origin.person)
    return False


async def unless_more_comes(
    locked: LockedConversation, turn: Turn, progress: Progress, call: Coroutine[Any, Any, T]
) -> T | None:
    """Await the model's call, or give None if it was dropped for another message."""
    if not is_open(turn, progress):
        return await call
    task, done = asyncio.create_task(call), False
    try:
        while not done:
            if done := bool((await asyncio.wait([task], timeout=_WATCH_SECONDS))[0]):
                task.result()  # a failure is reported, whatever has come
            if is_open(turn, progress) and await more_has_come(locked, turn):
                return None
        return task.result()
    finally:
        if not done:
            await cancel([task])
