"""Draining a conversation. A first run and a recovery take this same path."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import cast

import redis

from recado_core.identity.ids import ConversationId
from recado_core.mailbox import dead_letters, inbox, outbox
from recado_core.mailbox.inbox import Job, MoreWork, Resume, Said
from recado_core.mailbox.later import Later
from recado_core.storage import disk
from recado_core.storage.lease import LeaseLost, LeaseTaken
from recado_core.storage.store import patiently
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten
from recado_tools.shares import on_behalf_of
from recado_workers.runtime import attempts, waiting
from recado_workers.runtime.jobs import run_job
from recado_workers.runtime.services import LockedConversation, Services
from recado_workers.turns import beginning, journal
from recado_workers.turns.ending import end_early
from recado_workers.turns.loop import run_turn

log = logging.getLogger(__name__)

_DISK_SECONDS = 3


async def drain(
    services: Services,
    conversation: ConversationId,
    closing: Callable[[], bool] = lambda: False,
    *,
    new_turns: bool = True,
) -> None:
    """Work until nothing is left, or until the process is `closing`.

    Without `new_turns`, a message for the model is left for whoever comes next.
    """
    locked = None
    try:
        async with services.leases.hold(inbox.lease_name(conversation)) as lease:
            locked = LockedConversation(services, conversation, lease)
            batch = lease.batch()
            attempts.note_attempt(batch, conversation)
            if (await batch.commit())[0] > attempts.SET_ASIDE_AFTER:
                await _set_aside(locked)
            try:
                while not lease.released and not closing():
                    if not new_turns and await _turn_is_next(locked):
                        break
                    await _work_or_rest(locked)
            except asyncio.CancelledError:
                if closing():
                    await _leave(locked)
                raise
            if not lease.released:
                await _leave(locked)
    except* (redis.ConnectionError, redis.TimeoutError, LeaseLost):
        if locked:
            await patiently(partial(attempts.excuse, services.store, conversation))
        raise
    except* LeaseTaken:
        log.debug("Whoever holds %s will find the new work", conversation)


async def _turn_is_next(locked: LockedConversation) -> bool:
    store, conversation = locked.store, locked.conversation
    return not await journal.active(store, conversation) and bool(
        await waiting.new_request(store, conversation)
    )


async def _work_or_rest(locked: LockedConversation) -> None:
    mark = await inbox.work_mark(locked.store, locked.conversation)
    batch = locked.lease.batch()
    try:
        if await _work(locked):
            return
    except* Later as waits:
        inbox.post_later(batch, locked.conversation, None, cast(Later, waits.exceptions[0]).seconds)
    inbox.rest(batch, locked.conversation, mark)
    attempts.clear(batch, locked.conversation)
    with contextlib.suppress(MoreWork):  # the caller looks again
        await locked.lease.release(batch)


async def _work(locked: LockedConversation) -> bool:
    """Do the next thing. False if there is nothing that can be done now."""
    if turn := await journal.active(locked.store, locked.conversation):
        with on_behalf_of(turn.origin, is_waiting=not turn.began.task):
            await run_turn(locked, turn)
        return True
    items = await inbox.peek(locked.store, locked.conversation)
    match items:
        case [Job() as job, *_]:
            with on_behalf_of(job.origin, is_waiting=False):
                await run_job(locked, job)
        case [Resume() as resume, *_]:
            await beginning.resume(locked, resume.turn)
        case [Said() as said, *_]:
            locked.services.chatted_at = time.monotonic()
            if disk.is_low(locked.settings) and await _turn_is_next(locked):
                await waiting.tell(locked.store, said.origin, "disk")
                raise Later(_DISK_SECONDS)
            with on_behalf_of(said.origin, is_waiting=True):
                if (turn := await beginning.begin(locked, items)) is None:
                    return False
                await run_turn(locked, turn)
        case _:
            return False
    return True


async def _leave(locked: LockedConversation) -> None:
    """A shutdown is not the work's fault."""
    batch = locked.lease.batch()
    attempts.clear(batch, locked.conversation)
    await locked.lease.release(batch)


async def _set_aside(locked: LockedConversation) -> None:
    log.error("Setting aside the work in %s: it keeps failing", locked.conversation)
    batch = locked.lease.batch()
    attempts.note_progress(batch, locked.conversation)
    if turn := await journal.active(locked.store, locked.conversation):
        retry = Said(origin=turn.origin, text=turn.said)
        dead_letters.add(batch, locked.conversation, turn.origin, turn.request, retry)
        notice = text("set_aside", turn.origin.language, request=turn.request)
        return await end_early(locked, turn, notice, "it kept failing", batch)
    for item in await inbox.peek(locked.store, locked.conversation, 1):
        inbox.consume(batch, locked.conversation)
        if not isinstance(item, Resume):
            request = shorten(item.text if isinstance(item, Said) else item.name, 80)
            dead_letters.add(batch, locked.conversation, item.origin, request, item)
            outbox.reply(
                batch, item.origin, text("set_aside", item.origin.language, request=request)
            )
    await batch.commit()
