"""Messages that are one thought: an album, a paste that the app cut, a comment and its forwards."""

from recado_core.mailbox.messages import Incoming
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Store

_ALBUM_SECONDS = 1.5  # none of these has an end marker
_PASTE_SECONDS = 1.0
_FORWARD_SECONDS = 0.7
_TOGETHER_SECONDS = 3  # between two messages, by a clock that may count whole seconds
_KEPT_SECONDS = 60
_MOST_HELD = 10  # a whole album


class _Call(Record):
    """Someone's last message to the bot in a group."""

    sent_at: float
    continues: bool
    album: str | None


def seconds_to_wait(message: Incoming) -> float:
    """Say how long to wait for more after this message. A plain one waits for nothing."""
    signs = (
        (message.album, _ALBUM_SECONDS),
        (message.continues, _PASTE_SECONDS),
        (message.forwarded, _FORWARD_SECONDS),
    )
    return 0 if message.edited else max(seconds if sign else 0 for sign, seconds in signs)


def note_call(batch: Batch, message: Incoming) -> None:
    call = _Call(sent_at=message.sent_at, continues=message.continues, album=message.album)
    batch.add("SET", _call_key(message), call.dump(), "EX", _KEPT_SECONDS)


async def follows_a_call(store: Store, message: Incoming) -> bool:
    """Say whether a message continues one that called the bot.

    In a group, only one message of the thought has the mention.
    """
    if not (stored := await store.redis.get(_call_key(message))):
        return False
    call = _Call.load(stored)
    if message.album and message.album == call.album:
        return True
    soon = message.sent_at - call.sent_at <= _TOGETHER_SECONDS
    return soon and (call.continues or _is_material(message))


def hold(batch: Batch, message: Incoming) -> None:
    """The mention may come in their next message, as in a photo and then "@bot what is this?"."""
    if message.edited:
        return
    if not (_is_material(message) or message.continues):
        batch.add("DEL", _held_key(message))
        return
    batch.add("RPUSH", _held_key(message), message.model_dump_json())
    batch.add("LTRIM", _held_key(message), -_MOST_HELD, -1)
    batch.add("EXPIRE", _held_key(message), _KEPT_SECONDS)


async def take_held(batch: Batch, message: Incoming) -> list[Incoming]:
    """What its sender put in the group just before it."""
    if message.chat.private or not (
        stored := await batch.store.redis.lrange(_held_key(message), 0, -1)
    ):
        return []
    batch.add("DEL", _held_key(message))
    return [
        held
        for held in map(Incoming.model_validate_json, stored)
        if held.message_id != message.message_id  # as when an edit adds the mention
        and message.sent_at - held.sent_at <= _KEPT_SECONDS
    ]


def _is_material(message: Incoming) -> bool:
    """Say whether a message is something to look at, and not for someone else."""
    has_files = any(not (file.quoted or file.voice) for file in message.attachments)
    return (has_files or message.forwarded) and not message.to_others


def _call_key(message: Incoming) -> str:
    return f"called:{message.chat.address}:{message.chat.thread}:{message.sender.account}"


def _held_key(message: Incoming) -> str:
    return f"held:{message.chat.address}:{message.chat.thread}:{message.sender.account}"
