"""Conversations that have to wait, because every thread is taken or the disk is full."""

import contextlib
import time

from recado_core.identity.ids import ConversationId, is_background
from recado_core.mailbox import activity, inbox, outbox, wakeups
from recado_core.mailbox.inbox import Said
from recado_core.mailbox.messages import Origin
from recado_core.oversight import health
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.lease import are_held
from recado_core.storage.store import Conflict, Store
from recado_core.text.catalogue import text

STALLED_SECONDS = 5  # with no thread set free. In a mere burst they are, all the time
_LONG_WAIT_SECONDS = 30
_QUIET_SECONDS = 600
_PART = "load"


async def tell(store: Store, origin: Origin, why: str) -> None:
    """Tell someone why they wait, once for a wait, however many messages they send in it."""
    key, batch = f"waiting:{why}:{origin.conversation}", store.batch()
    if await store.redis.exists(key):
        return
    batch.require("EXISTS", key, equals=0)
    batch.add("SET", key, 1, "EX", _QUIET_SECONDS)
    outbox.reply(batch, origin, text(f"waiting_for_{why}", origin.language))
    with contextlib.suppress(Conflict):  # another worker told them
        await batch.commit()


async def new_request(store: Store, conversation: ConversationId) -> Origin | None:
    """Whose message is next, if that would begin a turn which calls the model."""
    match await inbox.peek(store, conversation, 1):
        case [Said(origin=origin)] if not await activity.is_stopped(store, origin):
            return origin
    return None


class Crowd:
    """The people who wait for one of a worker's threads."""

    def __init__(self, store: Store, threads: int) -> None:
        self._store = store
        self._threads = threads
        self._taken = 0
        self._moved = time.monotonic()
        self._reported = 0.0

    def note_taken(self, threads: int) -> None:
        self._taken += threads
        self._moved = time.monotonic()

    async def attend(self) -> list[ConversationId]:
        """Tell newcomers of a long wait. Returns the chats with a command or an approved action."""
        if self._taken < self._threads:
            if self._reported:
                await health.withdraw(self._store, _PART)
                self._reported = 0
            return []
        queued = [one for one in await wakeups.queued(self._store) if not is_background(one)]
        held = await are_held(self._store, [inbox.lease_name(one) for one in queued])
        waiting = [one for one, is_held in zip(queued, held, strict=True) if not is_held]
        still = time.monotonic() - self._moved
        if still > STALLED_SECONDS and time.monotonic() - self._reported > 2:
            busy = (
                f"all {self._threads} threads of a worker are taken. Chats waiting: {len(waiting)}"
            )
            await health.report(self._store, _PART, warning=busy)
            self._reported = time.monotonic()
        quick = []
        for conversation in waiting:
            if origin := await new_request(self._store, conversation):
                waited = time.time() - origin.at
                if min(still, waited) > STALLED_SECONDS or waited > _LONG_WAIT_SECONDS:
                    await tell(self._store, origin, "turn")
            elif await inbox.length(self._store, conversation):
                quick.append(conversation)
        return quick


DATA = wordless("notices of a wait", "waiting:*", lasts="ten minutes", backup=Backup.NEVER)
