"""What was done for each message, so that editing or retrying it does nothing twice."""

import hashlib
from collections.abc import Iterable

from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import Chat
from recado_core.storage.declared import wordless
from recado_core.storage.records import Value
from recado_core.storage.store import Batch, Store

_KEPT_SECONDS = 7 * 86_400  # as long as an edit is followed


class Deed(Value):
    """A call that made or sent something."""

    tool: str
    digest: str  # of its arguments, and too short to confirm a guess at them

    @classmethod
    def of(cls, tool: str, arguments: str) -> "Deed":
        return cls(tool=tool, digest=hashlib.sha256(arguments.encode()).hexdigest()[:8])


def _key(chat: Chat, message: MessageId) -> str:
    return f"deeds:{chat.address}:{message}"


def note(batch: Batch, chat: Chat, messages: Iterable[MessageId], deed: Deed) -> None:
    for message in messages:
        batch.add("SADD", _key(chat, message), deed.model_dump_json())
        batch.add("EXPIRE", _key(chat, message), _KEPT_SECONDS)


async def done_for(store: Store, chat: Chat, messages: Iterable[MessageId]) -> tuple[Deed, ...]:
    keys = [_key(chat, message) for message in messages]
    return tuple(map(Deed.model_validate_json, await store.redis.sunion(keys))) if keys else ()


def note_undone(batch: Batch, chat: Chat, message: MessageId) -> None:
    batch.add("DEL", _key(chat, message))


DATA = wordless("what was done for each message", "deeds:*", lasts="a week")
