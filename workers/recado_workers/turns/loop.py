"""The agent loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from recado_core.identity.access import asker_of
from recado_core.mailbox import activity
from recado_core.text.catalogue import text
from recado_workers.llm.errors import ModelError
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal
from recado_workers.turns.calls import Calls, CardClosed
from recado_workers.turns.ending import (
    end,
    end_by_model_error,
    end_early,
    end_with_its_card,
    park,
)
from recado_workers.turns.journal import Turn
from recado_workers.turns.model_step import consult
from recado_workers.turns.progress import Progress
from recado_workers.turns.stopping import Stopped, unless_stopped
from recado_workers.turns.toolset import tools_of


class _OutOfTime(Exception):
    pass


# The last write of a run. It is made outside the part that /stop can interrupt.
Ending = Callable[[], Awaitable[None]]


async def run_turn(locked: LockedConversation, turn: Turn) -> None:
    """Carry a turn on from wherever its journal stands, until it ends or parks."""
    progress, language = Progress(locked.store, turn), turn.origin.language
    seconds = locked.settings.turn_timeout_seconds
    if turn.began.task and turn.began.task.conclude_at:
        left = max(turn.began.task.conclude_at - time.time(), 0)
        seconds = min(seconds, round(left + locked.settings.model_timeout_seconds))
    deadline = asyncio.get_running_loop().time() + seconds

    async def meanwhile() -> None:
        if asyncio.get_running_loop().time() > deadline:
            raise _OutOfTime
        if not turn.quiet:
            await progress.update()

    try:
        steps = _take_steps(locked, turn, progress)
        ending = await unless_stopped(locked.store, turn.origin, steps, meanwhile)
    except Stopped:
        notice, because = text("stopped", language), "the person stopped it"
    except _OutOfTime:
        notice = text("turn_timeout", language, seconds=f"{seconds:g}")
        because = "it ran out of time"
    else:
        return await ending()
    # A write may have been cut off, so the journal is the one to believe.
    await end_early(locked, await journal.load(locked.store, turn.id) or turn, notice, because)


async def _take_steps(locked: LockedConversation, turn: Turn, progress: Progress) -> Ending:
    def early(key: str, because: str, **values: object) -> Ending:
        return partial(end_early, locked, turn, text(key, turn.origin.language, **values), because)

    while True:
        if await activity.is_stopped(locked.store, turn.origin):
            return early("stopped", "the person stopped it")
        asker = await asker_of(locked.store, locked.settings, turn.origin)
        if asker is None or not turn.began.prefix:
            return early("no_access", "the person lost their access")
        steps, calls = len(turn.replies), turn.open_calls()
        if not calls and turn.conclusion is not None:
            return partial(end, locked, turn)
        if turn.concluding if calls else steps >= locked.settings.max_steps:
            return early("step_limit", "it reached its limit", steps=steps)
        try:
            if calls:
                progress.tools = tools = await tools_of(locked, turn.began.task)
                if waiting := await Calls(locked, turn, asker, tools).settle():
                    return partial(park, locked, turn, waiting.what, waiting.batch)
            elif await consult(locked, turn, asker, progress):
                return partial(end, locked, turn)
        except CardClosed as closed:
            return partial(end_with_its_card, locked, turn, closed.state)
        except ModelError as error:
            return partial(end_by_model_error, locked, turn, error)
