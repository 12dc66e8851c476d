"""A conversation's recent history, kept and trimmed in whole exchanges."""

import time
from collections.abc import Sequence

from pydantic import Field

from recado_core.ids import AccountId, ConversationId
from recado_core.records import Record
from recado_core.store import Batch, Store
from recado_core.transcript import ChatMessage, Provenance
from recado_memory.trimming import fit

_MOST_EXCHANGES = 200


class Exchange(Record):
    """One finished turn. Each of its tool calls is followed by its result."""

    account: AccountId
    messages: tuple[ChatMessage, ...]
    provenance: Provenance = Provenance()
    at: float = Field(default_factory=time.time)

    @property
    def size(self) -> int:
        return sum(message.size for message in self.messages)


def _key(conversation: ConversationId) -> str:
    return f"history:{conversation}"


async def load(store: Store, conversation: ConversationId) -> list[Exchange]:
    return [Exchange.load(stored) for stored in await store.redis.lrange(_key(conversation), 0, -1)]


def newest_within(exchanges: Sequence[Exchange], chars: int) -> Sequence[Exchange]:
    """The newest exchanges that fit. Over the limit, it cuts to three quarters of it, so that the
    prompt's prefix, and with it the provider's cache, holds for the next several turns."""
    size, start = sum(exchange.size for exchange in exchanges), 0
    if size <= chars and len(exchanges) <= _MOST_EXCHANGES:
        return exchanges
    while start < len(exchanges) - 1 and (
        size > chars * 0.75 or len(exchanges) - start > _MOST_EXCHANGES * 0.75
    ):
        size -= exchanges[start].size
        start += 1
    return exchanges[start:]


async def append(
    batch: Batch, conversation: ConversationId, exchange: Exchange, chars: int
) -> None:
    """`batch` must be fenced by the conversation's lease."""
    messages = fit([message.without_thinking() for message in exchange.messages], chars // 2)
    exchange = exchange.but(messages=tuple(messages))
    kept = newest_within([*await load(batch.store, conversation), exchange], chars)
    batch.add("RPUSH", _key(conversation), exchange.dump())
    batch.add("LTRIM", _key(conversation), -len(kept), -1)


def clear(batch: Batch, conversation: ConversationId) -> None:
    batch.add("DEL", _key(conversation))


def replace(batch: Batch, conversation: ConversationId, exchanges: Sequence[Exchange]) -> None:
    clear(batch, conversation)
    for exchange in exchanges:
        batch.add("RPUSH", _key(conversation), exchange.dump())
