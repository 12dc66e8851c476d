"""Counting attempts that got nowhere, so that one bad turn cannot take a worker down for ever."""

import contextlib

from recado_core.identity.ids import ConversationId
from recado_core.storage.declared import wordless
from recado_core.storage.store import Batch, Conflict, Store

_ATTEMPTS = "attempts"  # conversation -> attempts since its last finished step

ISOLATED_AFTER = 2
SET_ASIDE_AFTER = 4


async def failed(store: Store, conversation: ConversationId) -> int:
    return int(await store.redis.hget(_ATTEMPTS, conversation) or 0)


def note_attempt(batch: Batch, conversation: ConversationId) -> None:
    batch.add("HINCRBY", _ATTEMPTS, conversation, 1)


async def excuse(store: Store, conversation: ConversationId) -> None:
    """The attempt was ended by an outage, which says nothing against the work."""
    count, batch = await failed(store, conversation), store.batch()
    batch.require("HGET", _ATTEMPTS, conversation, equals=count)
    if count > 1:
        batch.add("HINCRBY", _ATTEMPTS, conversation, -1)
    else:
        clear(batch, conversation)
    with contextlib.suppress(Conflict):  # another worker has moved on
        await batch.commit()


def note_progress(batch: Batch, conversation: ConversationId) -> None:
    """A step finished. The attempt under way still counts, until `clear`."""
    batch.add("HSET", _ATTEMPTS, conversation, 1)


def clear(batch: Batch, conversation: ConversationId) -> None:
    batch.add("HDEL", _ATTEMPTS, conversation)


DATA = wordless("attempts", _ATTEMPTS, lasts="until the work is done")
