"""The threads that the bot takes part in."""

from recado_core.mailbox.messages import Chat, Incoming
from recado_core.storage.store import Batch, Store

_KEPT_SECONDS = 30 * 86_400
_JOINED, _LEFT = "joined", "left"


async def is_new(store: Store, chat: Chat) -> bool:
    return not await store.redis.exists(_key(chat))


async def is_joined(store: Store, message: Incoming) -> bool:
    """Say whether a message is in a thread where the bot was called, or that was opened on one of
    its messages.
    """
    on_ours = message.root is not None and message.root.quote.author is None
    return (await store.redis.get(_key(message.chat)) or (on_ours and _JOINED)) == _JOINED


def join(batch: Batch, chat: Chat) -> None:
    batch.add("SET", _key(chat), _JOINED, "EX", _KEPT_SECONDS)


def leave(batch: Batch, chat: Chat) -> None:
    batch.add("SET", _key(chat), _LEFT, "EX", _KEPT_SECONDS)


def _key(chat: Chat) -> str:
    return f"in-thread:{chat.address}:{chat.thread}"
