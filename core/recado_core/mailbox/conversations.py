"""Which conversations an audience has, so that no one has to search Redis for them."""

import time
from dataclasses import replace

from recado_core.identity.ids import AudienceId, ConversationId, audience_of, chat_conversation
from recado_core.process.resources import Resources
from recado_core.storage.declared import wordless
from recado_core.storage.store import Batch, Store

THREAD_SECONDS = 90 * 86_400  # threads are opened and abandoned without end


def note(batch: Batch, conversation: ConversationId) -> None:
    """Call when something is stored for it that lasts no longer than THREAD_SECONDS."""
    if conversation != chat_conversation(audience := audience_of(conversation)):
        key, now = f"threads:{audience}", time.time()
        batch.add("ZADD", key, now, conversation)
        batch.add("ZREMRANGEBYSCORE", key, 0, now - THREAD_SECONDS - 86_400)
        batch.add("EXPIRE", key, THREAD_SECONDS + 86_400)


async def of(store: Store, audience: AudienceId) -> list[ConversationId]:
    return [chat_conversation(audience), *await store.redis.zrange(f"threads:{audience}", 0, -1)]


async def _list_threads(resources: Resources, batch: Batch) -> None:
    async for key in resources.store.redis.scan_iter("history*:*-*", count=2000):
        note(batch, key.partition(":")[2])


DATA = replace(
    wordless("threads", "threads:*", lasts="as long as a thread's history"),
    migrations={1: _list_threads},
)
