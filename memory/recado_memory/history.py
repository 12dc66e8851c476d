"""Working memory: a conversation's recent exchanges, and a summary of those before them."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pydantic import Field

from recado_core.identity.ids import AccountId, ConversationId, MessageId, TurnId, audience_of
from recado_core.mailbox import conversations
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Batch, Store
from recado_core.transcript import ChatMessage, Provenance
from recado_memory.trimming import fit

MOST_EXCHANGES = 200
SAID_CHARS = 500
EXCHANGES_WITH_IMAGES = 3  # every call pays for each image again


class Retry(Value):
    """What it takes to run a failed turn again."""

    turn: TurnId
    own_words: Text
    message_ids: tuple[MessageId, ...] = ()


class Exchange(Record):
    """One finished turn. Each of its tool calls is followed by its result."""

    account: AccountId
    messages: tuple[ChatMessage, ...]
    provenance: Provenance = Provenance()
    at: float = Field(default_factory=time.time)
    retry: Retry | None = None
    said: Text = ""  # the start of the person's own words, without what they quoted or sent
    sent_at: float | None = None  # its first message; `at` is when it ended
    received_at: float | None = None  # by our own clock, like its episode's time

    @property
    def began_at(self) -> float:
        return self.sent_at or self.at

    @property
    def size(self) -> int:
        return sum(message.size for message in self.messages)

    @property
    def wording(self) -> str:
        return wording(self.messages)

    def without_images(self) -> "Exchange":
        def blind(message: ChatMessage) -> ChatMessage:
            content = f"{message.content}\n[Its pictures are no longer shown. read_file opens a saved one.]"
            return message.but(images=(), content=content) if message.images else message

        return self.but(messages=tuple(map(blind, self.messages)))

    def only_what_was_said(self) -> "Exchange":
        """Give the exchange as the chat showed it, with none of its calls or their results."""
        first, *rest = self.messages
        said = "\n\n".join(one.content for one in rest if one.role == "assistant" and one.content)
        answer = ChatMessage(role="assistant", content=said or "[Done.]")
        return self.but(messages=(first, answer))

    def without_results(self) -> "Exchange":
        gone = "[This result is no longer kept.]"
        kept = (m.but(content=gone) if m.role == "tool" else m for m in self.messages)
        return self.but(messages=tuple(kept))


class Summary(Record):
    text: Text
    accounts: frozenset[AccountId]  # whose exchanges it covers
    provenance: Provenance


@dataclass(frozen=True)
class Past:
    """All that is kept of a conversation, as it is stored."""

    summary: str | None
    cut: list[str]  # exchanges that had to leave the history before they could be summarised
    recent: list[str]


def wording(messages: Sequence[ChatMessage]) -> str:
    parts = ([m.content, *(call.arguments for call in m.tool_calls)] for m in messages)
    return "\n".join(part for message in parts for part in message)


def _key(conversation: ConversationId) -> str:
    return f"history:{conversation}"


def _cut(conversation: ConversationId) -> str:
    return f"history-cut:{conversation}"


def _summary(conversation: ConversationId) -> str:
    return f"history-summary:{conversation}"


async def past(store: Store, conversation: ConversationId, *, cut: bool = True) -> Past:
    together = store.redis.pipeline(transaction=True).get(_summary(conversation))
    together.lrange(_key(conversation), 0, -1)
    if cut:
        together.lrange(_cut(conversation), 0, -1)
    summary, recent, *rest = await together.execute()
    return Past(summary, rest[0] if cut else [], recent)


async def began_at(store: Store, conversation: ConversationId) -> float | None:
    """Give when the oldest exchange in the history reached us.

    Not when it was sent: an app may give whole seconds, and after downtime that is long before.
    """
    if not (stored := await store.redis.lindex(_key(conversation), 0)):
        return None
    oldest = Exchange.load(stored)
    return oldest.received_at or oldest.at


async def load(store: Store, conversation: ConversationId) -> list[Exchange]:
    return [Exchange.load(stored) for stored in await store.redis.lrange(_key(conversation), 0, -1)]


def newest_within(exchanges: Sequence[Exchange], chars: int) -> Sequence[Exchange]:
    """The newest exchanges that fit. Over the limit, it cuts to three quarters of it, so that the
    prompt's prefix, and with it the provider's cache, holds for the next several turns."""
    size, start = sum(exchange.size for exchange in exchanges), 0
    if size <= chars and len(exchanges) <= MOST_EXCHANGES:
        return exchanges
    while start < len(exchanges) - 1 and (
        size > chars * 0.75 or len(exchanges) - start > MOST_EXCHANGES * 0.75
    ):
        size -= exchanges[start].size
        start += 1
    return exchanges[start:]


async def append(
    batch: Batch, conversation: ConversationId, exchange: Exchange, chars: int
) -> None:
    """Add an exchange to the history. `batch` must be fenced by the conversation's lease."""
    messages = fit([message.without_thinking() for message in exchange.messages], chars // 2)
    exchange = exchange.but(messages=tuple(messages))
    stored = [*await batch.store.redis.lrange(_key(conversation), 0, -1), exchange.dump()]
    exchanges = [*map(Exchange.load, stored[:-1]), exchange]
    kept = newest_within(exchanges, chars)
    for position, old in enumerate(exchanges[:-EXCHANGES_WITH_IMAGES]):
        if any(message.images for message in old.messages):
            # By value, since a summary may take the oldest exchanges' place meanwhile.
            before, stored[position] = stored[position], old.without_images().dump()
            batch.add("LINSERT", _key(conversation), "BEFORE", before, stored[position])
            batch.add("LREM", _key(conversation), 1, before)
    batch.add("RPUSH", _key(conversation), stored[-1])
    if cut := stored[: -len(kept)]:
        batch.add("LTRIM", _key(conversation), -len(kept), -1)
        batch.add("RPUSH", _cut(conversation), *cut)
        batch.add("LTRIM", _cut(conversation), -MOST_EXCHANGES, -1)
    _expire_if_thread(batch, conversation)


async def take_for_retry(
    batch: Batch, conversation: ConversationId, turn: TurnId, accounts: Collection[AccountId]
) -> Exchange | None:
    """A failed exchange of one of `accounts`, once. It stays in the history if it used a tool."""
    for stored in await batch.store.redis.lrange(_key(conversation), 0, -1):
        failed = Exchange.load(stored)
        if failed.retry and failed.retry.turn == turn and failed.account in accounts:
            if any(message.tool_calls for message in failed.messages):
                done = failed.but(retry=None).dump()
                batch.add("LINSERT", _key(conversation), "BEFORE", stored, done)
            batch.add("LREM", _key(conversation), 1, stored)
            return failed
    return None


def _expire_if_thread(batch: Batch, conversation: ConversationId) -> None:
    """What was said in one stays as episodes."""
    conversations.note(batch, conversation)
    if conversation != str(audience_of(conversation)):
        for key in (_key(conversation), _cut(conversation), _summary(conversation)):
            batch.add("EXPIRE", key, conversations.THREAD_SECONDS)


def compact(
    batch: Batch, conversation: ConversationId, before: Past, count: int, made: Summary
) -> None:
    """Put a summary in place of the `count` oldest exchanges. Refused if they have changed."""
    batch.require("GET", _summary(conversation), equals=before.summary)
    batch.require("LLEN", _cut(conversation), equals=len(before.cut))
    of_cut = min(count, len(before.cut))
    for key, taken in (
        (_cut(conversation), before.cut[:of_cut]),
        (_key(conversation), before.recent[: count - of_cut]),
    ):
        for position, stored in enumerate(taken):
            batch.require("LINDEX", key, position, equals=stored)
        batch.add("LTRIM", key, len(taken), -1)
    set_summary(batch, conversation, made)


def set_summary(batch: Batch, conversation: ConversationId, made: Summary | None) -> None:
    if made:
        batch.add("SET", _summary(conversation), made.dump())
        _expire_if_thread(batch, conversation)
    else:
        batch.add("DEL", _summary(conversation))


def remove(batch: Batch, conversation: ConversationId, stored: str) -> None:
    batch.add("LREM", _key(conversation), 0, stored)
    batch.add("LREM", _cut(conversation), 0, stored)


async def drop_results(batch: Batch, conversation: ConversationId, tools: Collection[str]) -> None:
    """Take the results out of each exchange that called one of these tools."""
    kept = await past(batch.store, conversation)
    for key, exchanges in ((_cut(conversation), kept.cut), (_key(conversation), kept.recent)):
        for stored in exchanges:
            exchange = Exchange.load(stored)
            if any(call.name in tools for one in exchange.messages for call in one.tool_calls):
                batch.add("LINSERT", key, "BEFORE", stored, exchange.without_results().dump())
                batch.add("LREM", key, -1, stored)


def clear(batch: Batch, conversation: ConversationId) -> None:
    batch.add("DEL", _key(conversation), _cut(conversation), _summary(conversation))


def replace(batch: Batch, conversation: ConversationId, exchanges: Sequence[Exchange]) -> None:
    """The summary stays."""
    batch.add("DEL", _key(conversation), _cut(conversation))
    for exchange in exchanges:
        batch.add("RPUSH", _key(conversation), exchange.dump())
    _expire_if_thread(batch, conversation)
