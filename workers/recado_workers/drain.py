"""Draining a conversation. A first run and a recovery take this same path."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import cast

import redis

from recado_core import inbox, outbox, set_aside
from recado_core.ids import ConversationId
from recado_core.inbox import Job, MoreWork, Resume, Said
from recado_core.later import Later
from recado_core.lease import LeaseLost, LeaseTaken
from recado_core.markdown import shorten
from recado_core.store import patiently
from recado_core.texts import text
from recado_workers import attempts
from recado_workers.jobs import run_job
from recado_workers.services import Desk, Services
from recado_workers.turns import beginning, journal
from recado_workers.turns.ending import end_early
from recado_workers.turns.loop import run_turn

log = logging.getLogger(__name__)


async def drain(
    services: Services, conversation: ConversationId, closing: Callable[[], bool] = lambda: False
) -> None:
    """Work until nothing is left, or until the process is `closing`."""
    desk = None
    try:
        async with services.leases.hold(inbox.lease_name(conversation)) as lease:
            desk = Desk(services, conversation, lease)
            batch = lease.batch()
            attempts.note_attempt(batch, conversation)
            if (await batch.commit())[0] > attempts.SET_ASIDE_AFTER:
                await _set_aside(desk)
            try:
                while not lease.released and not closing():
                    await _work_or_rest(desk)
            except asyncio.CancelledError:
                if closing():
                    await _leave(desk)
                raise
            if not lease.released:
                await _leave(desk)
    except* (redis.ConnectionError, redis.TimeoutError, LeaseLost):
        if desk:
            await patiently(partial(attempts.excuse, services.store, conversation))
        raise
    except* LeaseTaken:
        log.debug("Whoever holds %s will find the new work", conversation)


async def _work_or_rest(desk: Desk) -> None:
    mark = await inbox.work_mark(desk.store, desk.conversation)
    batch = desk.lease.batch()
    try:
        if await _work(desk):
            return
    except* Later as waits:
        inbox.post_later(batch, desk.conversation, None, cast(Later, waits.exceptions[0]).seconds)
    inbox.rest(batch, desk.conversation, mark)
    attempts.clear(batch, desk.conversation)
    with contextlib.suppress(MoreWork):  # the caller looks again
        await desk.lease.release(batch)


async def _work(desk: Desk) -> bool:
    """Do the next thing. False if there is nothing that can be done now."""
    if turn := await journal.active(desk.store, desk.conversation):
        await run_turn(desk, turn)
        return True
    items = await inbox.peek(desk.store, desk.conversation)
    match items:
        case [Job() as job, *_]:
            await run_job(desk, job)
        case [Resume() as resume, *_]:
            await beginning.resume(desk, resume.turn)
        case [Said(), *_]:
            if (turn := await beginning.begin(desk, items)) is None:
                return False
            await run_turn(desk, turn)
        case _:
            return False
    return True


async def _leave(desk: Desk) -> None:
    """A shutdown is not the work's fault."""
    batch = desk.lease.batch()
    attempts.clear(batch, desk.conversation)
    await desk.lease.release(batch)


async def _set_aside(desk: Desk) -> None:
    log.error("Setting aside the work in %s: it keeps failing", desk.conversation)
    batch = desk.lease.batch()
    attempts.note_progress(batch, desk.conversation)
    if turn := await journal.active(desk.store, desk.conversation):
        retry = Said(origin=turn.origin, text=turn.said)
        set_aside.add(batch, desk.conversation, turn.origin, turn.request, retry)
        notice = text("set_aside", turn.origin.language, request=turn.request)
        return await end_early(desk, turn, notice, "it kept failing", batch)
    for item in await inbox.peek(desk.store, desk.conversation, 1):
        inbox.consume(batch, desk.conversation)
        if not isinstance(item, Resume):
            request = shorten(item.text if isinstance(item, Said) else item.name, 80)
            set_aside.add(batch, desk.conversation, item.origin, request, item)
            outbox.reply(
                batch, item.origin, text("set_aside", item.origin.language, request=request)
            )
    await batch.commit()
