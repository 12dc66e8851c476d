"""Which turns are open, and requests to stop them. The gateway reads this; workers write it."""

import time

from recado_core.identity.ids import AudienceId, ConversationId, PersonId, TurnId
from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Origin
from recado_core.storage.declared import wordless
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

_EVERYONE = "*"
_STOP_SECONDS = 7 * 86_400  # outlasts any downtime after which stopped work could still start


class OpenTurn(Record):
    id: TurnId
    conversation: ConversationId
    origin: Origin
    request: Text  # one line
    waiting_for: Text | None = None  # set while it is parked


def save(batch: Batch, turn: OpenTurn) -> None:
    batch.add("HSET", f"turns:{turn.origin.audience}", turn.id, turn.dump())


def close(batch: Batch, audience: AudienceId, turn: TurnId) -> None:
    batch.add("HDEL", f"turns:{audience}", turn)


async def open_turns(store: Store, audience: AudienceId) -> list[OpenTurn]:
    turns = [OpenTurn.load(stored) for stored in await store.redis.hvals(f"turns:{audience}")]
    return sorted(turns, key=lambda turn: turn.origin.at)


async def everyones_turns(store: Store) -> list[OpenTurn]:
    """List every open turn. It searches all of Redis, so it is only for when nothing else runs."""
    audiences = [key.removeprefix("turns:") async for key in store.redis.scan_iter("turns:*")]
    return [turn for audience in audiences for turn in await open_turns(store, audience)]


async def stop(batch: Batch, audience: AudienceId, asked_by: PersonId | None) -> bool:
    """Stop all that one person, or anyone, has asked for until now. False if no turn is open.

    The mark is a time, so it also reaches messages still queued and work that a turn started.
    """
    batch.add("HSET", f"stops:{audience}", asked_by or _EVERYONE, time.time())
    batch.add("EXPIRE", f"stops:{audience}", _STOP_SECONDS)
    turns = await open_turns(batch.store, audience)
    turns = [turn for turn in turns if asked_by in (None, turn.origin.person)]
    for turn in turns:
        inbox.post(batch, turn.conversation, inbox.Resume(turn=turn.id))
    return bool(turns)


async def stopped_until(store: Store, origin: Origin) -> float:
    """Requests that this person made here up to this time are stopped."""
    marks = await store.redis.hmget(f"stops:{origin.audience}", [origin.person, _EVERYONE])
    return max(float(mark or 0) for mark in marks)


async def is_stopped(store: Store, origin: Origin) -> bool:
    return origin.at <= await stopped_until(store, origin)


DATA = wordless("requests to stop", "stops:*", lasts="a week")
