"""RQ jobs. One says only "drain this conversation", so losing or repeating one is harmless."""

import functools
from dataclasses import replace
from typing import Any

import redis
from rq import Queue
from rq.serializers import JSONSerializer

from recado_core.identity.ids import ConversationId, is_background, new_id
from recado_core.process.resources import Resources
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.store import Batch, Store

CHAT_QUEUE = "chat"
BACKGROUND_QUEUE = "background"
JOB = "recado_workers.runtime.wakeup.drain_conversation"  # by name, so no gateway imports it
_UNCLAIMED_SECONDS = 3600


@functools.cache
def _queue(name: str) -> Queue:
    # This client never connects: it only collects the commands that RQ would send.
    queue = Queue(name, connection=redis.Redis(), serializer=JSONSerializer)
    queue.redis_server_version = (7, 0, 0)
    return queue


def enqueue(batch: Batch, conversation: ConversationId) -> None:
    """Add RQ's own commands to `batch`, so that the job and its work appear together."""
    queue = _queue(BACKGROUND_QUEUE if is_background(conversation) else CHAT_QUEUE)
    job = queue.create_job(
        JOB,
        args=[conversation],
        job_id=f"{conversation}_{new_id()}",
        timeout=-1,
        ttl=_UNCLAIMED_SECONDS,
        failure_ttl=_UNCLAIMED_SECONDS,  # RQ calls a dead worker's job failed, and keeps it a year
    )
    collector: Any = queue.connection.pipeline()
    queue.enqueue_job(job, pipeline=collector)
    for command, _ in collector.command_stack:
        batch.add(*command)


async def queued(store: Store) -> set[ConversationId]:
    """The conversations that already have a job waiting."""
    return {
        ConversationId(job.rpartition("_")[0])
        for name in (CHAT_QUEUE, BACKGROUND_QUEUE)
        for job in await store.redis.lrange(_queue(name).key, 0, -1)
    }


async def _drop_all(resources: Resources, batch: Batch) -> None:
    """Drop the jobs of format 2, which named no function that can be imported."""
    async for key in resources.store.redis.scan_iter("rq:*", count=2000):
        batch.add("DEL", key)


# The sweeper wakes whatever has work, so neither a restore nor a migration needs them.
DATA = replace(
    wordless("wake-ups", "rq:*", lasts="an hour", backup=Backup.NEVER), migrations={2: _drop_all}
)
