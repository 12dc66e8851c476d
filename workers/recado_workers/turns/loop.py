"""The agent loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from recado_core import activity
from recado_core.access import asker_of
from recado_core.tasks import cancel
from recado_core.texts import text
from recado_workers.llm.errors import ModelError
from recado_workers.services import Desk
from recado_workers.turns import journal
from recado_workers.turns.calls import Calls, Unanswered
from recado_workers.turns.consulting import consult
from recado_workers.turns.ending import end, end_by_model_error, end_early, park
from recado_workers.turns.journal import Turn
from recado_workers.turns.offering import tools_of
from recado_workers.turns.progress import Progress

_WATCH_SECONDS = 0.3

# The last write of a run. It is made outside the part that /stop can interrupt.
Ending = Callable[[], Awaitable[None]]


async def run_turn(desk: Desk, turn: Turn) -> None:
    """Carry a turn on from wherever its journal stands, until it ends or parks."""
    progress, language = Progress(desk.store, turn), turn.origin.language
    seconds = desk.settings.turn_timeout_seconds
    if turn.began.task and turn.began.task.conclude_at:
        left = max(turn.began.task.conclude_at - time.time(), 0)
        seconds = min(seconds, round(left + desk.settings.model_timeout_seconds))
    deadline = asyncio.get_running_loop().time() + seconds
    steps = asyncio.create_task(_take_steps(desk, turn, progress), name=f"Turn {turn.id}")
    finished = False
    try:
        while not (await asyncio.wait([steps], timeout=_WATCH_SECONDS))[0]:
            if await activity.is_stopped(desk.store, turn.origin):
                notice, because = text("stopped", language), "the person stopped it"
                break
            if asyncio.get_running_loop().time() > deadline:
                notice = text("turn_timeout", language, seconds=f"{seconds:g}")
                because = "it ran out of time"
                break
            if not turn.quiet:
                await progress.update()
        else:
            finished = True
            return await steps.result()()
    finally:
        if not finished:
            await cancel([steps])
    # A write may have been cut off, so the journal is the one to believe.
    await end_early(desk, await journal.load(desk.store, turn.id) or turn, notice, because)


async def _take_steps(desk: Desk, turn: Turn, progress: Progress) -> Ending:
    def early(key: str, because: str, **values: object) -> Ending:
        return partial(end_early, desk, turn, text(key, turn.origin.language, **values), because)

    while True:
        if await activity.is_stopped(desk.store, turn.origin):
            return early("stopped", "the person stopped it")
        asker = await asker_of(desk.store, desk.settings, turn.origin)
        if asker is None or not turn.began.prefix:
            return early("no_access", "the person lost their access")
        steps, calls = len(turn.replies), turn.open_calls()
        if turn.concluding if calls else steps >= desk.settings.max_steps:
            return early("step_limit", "it reached its limit", steps=steps)
        try:
            if calls:
                tools = await tools_of(desk, turn.began.task)
                if waiting := await Calls(desk, turn, asker, tools).settle():
                    return partial(park, desk, turn, waiting.what, waiting.batch)
            elif (answer := await consult(desk, turn, asker, progress)) is not None:
                return partial(end, desk, turn, answer, desk.lease.batch())
        except Unanswered:
            return partial(end_early, desk, turn, "", "an approval went unanswered")
        except ModelError as error:
            return partial(end_by_model_error, desk, turn, error)
