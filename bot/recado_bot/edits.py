"""Edited messages. A digest of each message that was taken in tells what an edit changed."""

import hashlib
import time
from enum import Enum, auto

from recado_core.mailbox.messages import Incoming
from recado_core.storage.store import Batch, Store

_KEPT_SECONDS = 7 * 86_400
_CARRIED_OUT = "done"


class EditKind(Enum):
    UNKNOWN = auto()  # the earlier version was not for the bot, or is too old
    TOO_LATE = auto()  # it was a command or a decision, and those never run twice
    NOTHING = auto()  # apps also call it an edit when a link gets its preview
    LOOKS = auto()
    WORDS = auto()
    FILES = auto()


def note(batch: Batch, message: Incoming, *, carried_out: bool = False) -> None:
    if message.message_id:
        stored = _CARRIED_OUT if carried_out else " ".join(_digests(message))
        batch.add("SET", _key(message), stored, "EX", _KEPT_SECONDS)


async def change_in(store: Store, message: Incoming) -> EditKind:
    if (stored := await store.redis.get(_key(message))) is None:
        # Pinning a message announces its last edit again, however old.
        return (
            EditKind.UNKNOWN if time.time() - message.sent_at < _KEPT_SECONDS else EditKind.NOTHING
        )
    if stored == _CARRIED_OUT:
        return EditKind.TOO_LATE
    compared = zip(
        (EditKind.FILES, EditKind.WORDS, EditKind.LOOKS),
        stored.split(),
        _digests(message),
        strict=True,
    )
    return next((change for change, old, new in compared if old != new), EditKind.NOTHING)


def _key(message: Incoming) -> str:
    return f"taken:{message.chat.address}:{message.message_id}"


def _digests(message: Incoming) -> list[str]:
    """Hash a message's words. Each is too short to confirm a guess at what was written."""
    files = repr([(file.name, file.size) for file in message.attachments if not file.quoted])
    words = " ".join(message.text.casefold().split()).rstrip(".! ")
    return [
        hashlib.sha256(f"{_key(message)} {one}".encode()).hexdigest()[:4]
        for one in (files, words, message.text)
    ]
