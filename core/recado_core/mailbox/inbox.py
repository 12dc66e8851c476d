"""Each conversation's ordered inbox: the truth about what is still to be done."""

import contextlib
import time
from collections.abc import Callable, Collection
from typing import Annotated, Literal

from pydantic import Field, JsonValue, TypeAdapter

from recado_core.identity.ids import AccountId, AudienceId, ConversationId, TurnId, audience_of
from recado_core.mailbox import wakeups
from recado_core.mailbox.messages import Attachment, Origin, Quote
from recado_core.storage.declared import Backup, Because, Data, Moving
from recado_core.storage.lease import are_held
from recado_core.storage.records import Record, Text
from recado_core.storage.store import ANYTHING, Batch, Conflict, Store

_WORK = "work"  # conversation -> a count that rises whenever there is something new to look at
_LATER = "work:later"  # _Delayed, scored by when it is due


class Said(Record):
    """A message for the model."""

    kind: Literal["said"] = "said"
    origin: Origin
    text: Text
    quote: Quote | None = None
    attachments: tuple[Attachment, ...] = ()
    root: Quote | None = None  # what its thread was opened on, if it is the thread's first
    edited: bool = False  # it corrects the earlier message with the same `origin.message_id`
    sent_at: float | None = None  # by the platform's clock: before `origin.at`, after downtime
    more_until: float = 0  # it says that more is coming, which is waited for until then


class Resume(Record):
    """What a parked turn waited for has happened."""

    kind: Literal["resume"] = "resume"
    turn: TurnId


class Job(Record):
    """Work for the handler registered under `name`, such as a command."""

    kind: Literal["job"] = "job"
    name: str
    origin: Origin
    text: Text = ""
    quote: Quote | None = None  # what the command replies to
    data: dict[str, JsonValue] = Field(default_factory=dict)


Item = Said | Resume | Job
_ITEM: TypeAdapter[Item] = TypeAdapter(Annotated[Item, Field(discriminator="kind")])


class _Delayed(Record):
    conversation: ConversationId
    item: Item | None


class MoreWork(Conflict):
    """Something arrived after the worker last looked."""


def _key(conversation: ConversationId) -> str:
    return f"inbox:{conversation}"


def lease_name(conversation: ConversationId) -> str:
    return f"conversation:{conversation}"


def post(batch: Batch, conversation: ConversationId, item: Item) -> None:
    batch.add("RPUSH", _key(conversation), item.dump())
    wake(batch, conversation)


def wake(batch: Batch, conversation: ConversationId) -> None:
    batch.add("HINCRBY", _WORK, conversation, 1)
    wakeups.enqueue(batch, conversation)


def post_later(
    batch: Batch, conversation: ConversationId, item: Item | None, seconds: float
) -> None:
    """Post an item after a delay. With no item, the conversation is only woken."""
    delayed = _Delayed(conversation=conversation, item=item)
    batch.add("ZADD", _LATER, time.time() + seconds, delayed.dump())


async def post_what_is_due(store: Store) -> None:
    for stored in await store.redis.zrangebyscore(_LATER, 0, time.time(), start=0, num=500):
        delayed, batch = _Delayed.load(stored), store.batch()
        batch.require("ZSCORE", _LATER, stored, equals=ANYTHING)
        batch.add("ZREM", _LATER, stored)
        if delayed.item:
            batch.add("RPUSH", _key(delayed.conversation), delayed.item.dump())
        wake(batch, delayed.conversation)
        with contextlib.suppress(Conflict):  # another worker did it
            await batch.commit()


async def due_within(store: Store, seconds: float) -> list[ConversationId]:
    stored = await store.redis.zrangebyscore(_LATER, 0, time.time() + seconds)
    return [_Delayed.load(one).conversation for one in stored]


async def readdress_later(
    batch: Batch, accounts: Collection[AccountId], source: AudienceId, target: AudienceId
) -> None:
    """Work that is not yet due follows its account through a link or an unlink."""
    for stored, due in await batch.store.redis.zrange(_LATER, 0, -1, withscores=True):
        delayed = _Delayed.load(stored)
        if not isinstance(item := delayed.item, Said | Job):
            continue
        if audience_of(delayed.conversation) == source and item.origin.account in accounts:
            moved = _Delayed(
                conversation=ConversationId(target + delayed.conversation.removeprefix(source)),
                item=item.but(origin=item.origin.moved_to(target)),
            )
            batch.require("ZSCORE", _LATER, stored, equals=ANYTHING)
            batch.add("ZREM", _LATER, stored)
            batch.add("ZADD", _LATER, due, moved.dump())


async def take_out(
    batch: Batch, chosen: Callable[[Item], bool]
) -> list[tuple[ConversationId, Item]]:
    """Remove chosen items that are due, from every inbox. No worker may be running."""
    taken, redis = [], batch.store.redis
    for conversation in await with_work(batch.store):
        for stored in await redis.lrange(_key(conversation), 0, -1):
            if chosen(item := _ITEM.validate_json(stored)):
                batch.add("LREM", _key(conversation), 1, stored)
                taken.append((conversation, item))
    for stored in await redis.zrangebyscore(_LATER, 0, time.time()):
        if (delayed := _Delayed.load(stored)).item and chosen(delayed.item):
            batch.add("ZREM", _LATER, stored)
            taken.append((delayed.conversation, delayed.item))
    return taken


async def peek(store: Store, conversation: ConversationId, count: int = 50) -> list[Item]:
    stored = await store.redis.lrange(_key(conversation), 0, count - 1)
    return [_ITEM.validate_json(item) for item in stored]


def consume(batch: Batch, conversation: ConversationId, count: int = 1) -> None:
    batch.add("LPOP", _key(conversation), count)


async def length(store: Store, conversation: ConversationId) -> int:
    return int(await store.redis.llen(_key(conversation)))


async def work_mark(store: Store, conversation: ConversationId) -> str | None:
    """Read before looking for work, and hand to `rest` if there was none."""
    mark: str | None = await store.redis.hget(_WORK, conversation)
    return mark


def require_no_more(batch: Batch, conversation: ConversationId, mark: str | None) -> None:
    batch.require("HGET", _WORK, conversation, equals=mark, otherwise=MoreWork)


def rest(batch: Batch, conversation: ConversationId, mark: str | None) -> None:
    require_no_more(batch, conversation, mark)
    batch.add("HDEL", _WORK, conversation)


async def with_work(store: Store) -> list[ConversationId]:
    return list(await store.redis.hkeys(_WORK))


async def sweep(store: Store) -> None:
    """Wake each conversation that has work, no worker and no job. This is all of recovery."""
    if not (conversations := await with_work(store)):
        return
    queued = await wakeups.queued(store)
    held = await are_held(store, [lease_name(c) for c in conversations])
    forgotten = [c for c, busy in zip(conversations, held, strict=True) if not busy]
    if forgotten := [c for c in forgotten if c not in queued]:
        batch = store.batch()
        for conversation in forgotten:
            wakeups.enqueue(batch, conversation)
        await batch.commit()


async def _readdress(move: Moving) -> None:
    await readdress_later(move.batch, move.accounts, move.source, move.target)


_NOT_YET_DONE = Because("It is work that was asked for, and goes once that is done.")
DATA = Data(
    name="inboxes",
    keys=("inbox:*", _WORK, _LATER),
    forget=_NOT_YET_DONE,
    link=_readdress,
    unlink=_readdress,
    export=_NOT_YET_DONE,
    retention=_NOT_YET_DONE,
    backup=Backup.ALWAYS,
)
