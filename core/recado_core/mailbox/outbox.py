"""Each platform's stream of messages to send, and the previews that travel beside it."""

import time
from collections.abc import AsyncIterator
from typing import Any, Literal

from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import Origin, Outgoing, Preview, Reaction
from recado_core.storage.capped import CappedList
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

_PARTS_SENT = "outbox:parts"  # message id -> how many of its parts are out
_LARGEST_FAILURE = 100_000  # characters; an export of memory can have a hundred times as many
_PLACED_SECONDS = 7 * 86_400


class Placed(Record):
    """Where the message with some handle is on the platform."""

    message: MessageId
    at: float


class FailedDelivery(Record):
    message: Outgoing
    reason: Text
    at: float
    whole: bool = True  # if not, the message was too large to keep, and cannot be sent again

    @property
    def wording(self) -> str:
        return self.message.wording


_FAILED = CappedList("outbox:failed", FailedDelivery, 200, 30 * 86_400)
failures, drop_failures = _FAILED.read, _FAILED.drop


def _stream(platform: str) -> str:
    return f"outbox:stream:{platform}"


def send(batch: Batch, message: Outgoing) -> None:
    batch.add("XADD", _stream(message.chat.platform), "*", "message", message.dump())


def reply(batch: Batch, origin: Origin, text: str, **fields: Any) -> None:
    """Answer where the request came from. In a group, the answer points at the request."""
    reply_to = None if origin.chat.private else origin.message_id
    fields |= {"chat": origin.chat, "language": origin.language, "reply_to": reply_to}
    send(batch, Outgoing(text=text, audience=origin.audience, account=origin.account, **fields))


def react(batch: Batch, origin: Origin, emoji: Literal["👍", "👌", "👀"]) -> None:
    """Acknowledge the request, where a message would be noise."""
    if origin.message_id:
        reply(batch, origin, "", reaction=Reaction(message=origin.message_id, emoji=emoji))


async def read(store: Store, platform: str, after: str) -> list[tuple[str, Outgoing]]:
    """Entries past position `after`, waiting a little for the first."""
    found = await store.redis.xread({_stream(platform): after}, count=200, block=2000)
    return [(at, Outgoing.load(entry["message"])) for _, entries in found for at, entry in entries]


async def waiting(
    store: Store, platform: str, most: int | None = None
) -> list[tuple[str, Outgoing]]:
    """List the messages that wait, by position, oldest first."""
    found = await store.redis.xrange(_stream(platform), count=most)
    return [(at, Outgoing.load(entry["message"])) for at, entry in found]


async def length(store: Store, platform: str) -> int:
    return int(await store.redis.xlen(_stream(platform)))


async def parts_sent(store: Store, message: Outgoing) -> int:
    return int(await store.redis.hget(_PARTS_SENT, message.id) or 0)


def note_parts_sent(batch: Batch, message: Outgoing, count: int) -> None:
    batch.add("HSET", _PARTS_SENT, message.id, count)


async def owes_file(store: Store, message: Outgoing) -> bool:
    """Say whether a message's text went ahead of its file, which is still not out."""
    return bool(await store.redis.hexists(_PARTS_SENT, f"{message.id}:file"))


def note_file_owed(batch: Batch, message: Outgoing) -> None:
    batch.add("HSET", _PARTS_SENT, f"{message.id}:file", 1)


def settle(batch: Batch, position: str, message: Outgoing) -> None:
    batch.add("XDEL", _stream(message.chat.platform), position)
    batch.add("HDEL", _PARTS_SENT, message.id, f"{message.id}:file")


def note_failure(batch: Batch, message: Outgoing, reason: str) -> None:
    failure = FailedDelivery(message=message, reason=reason, at=time.time())
    if len(failure.wording) > _LARGEST_FAILURE:
        start = message.but(text=message.text[:1000], file=None)
        failure = failure.but(message=start, whole=False)
    _FAILED.push(batch, failure)


def place(batch: Batch, handle: str, message: MessageId) -> None:
    placed = Placed(message=message, at=time.time())
    batch.add("SET", f"placed:{handle}", placed.dump(), "EX", _PLACED_SECONDS)


def unplace(batch: Batch, handle: str) -> None:
    batch.add("DEL", f"placed:{handle}")


async def placed(store: Store, handle: str) -> Placed | None:
    stored = await store.redis.get(f"placed:{handle}")
    return Placed.load(stored) if stored else None


async def show(store: Store, preview: Preview) -> None:
    await store.redis.publish(f"previews:{preview.chat.platform}", preview.dump())


async def previews(store: Store, platform: str) -> AsyncIterator[Preview]:
    async with store.redis.pubsub(ignore_subscribe_messages=True) as channel:
        await channel.subscribe(f"previews:{platform}")
        while True:
            if published := await channel.get_message(timeout=5):
                yield Preview.load(published["data"])
