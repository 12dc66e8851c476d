"""Work that kept failing, kept for a while so that an owner can try it again."""

import json
import time
from collections.abc import Callable

from recado_core import inbox, people
from recado_core.ids import ConversationId
from recado_core.inbox import Item, Job, Resume
from recado_core.messages import Origin
from recado_core.records import Record, Text
from recado_core.store import ANYTHING, Batch, Store

_KEY = "set-aside"
KEPT = 200
_KEPT_SECONDS = 30 * 86_400


class SetAside(Record):
    """Posting `items` to the conversation again retries the work."""

    conversation: ConversationId
    origin: Origin
    request: Text
    items: tuple[Item, ...]
    at: float

    @property
    def id(self) -> str:
        return f"{self.conversation}-{self.at:.6f}"

    @property
    def wording(self) -> str:
        parts = [self.request]
        for item in self.items:
            if not isinstance(item, Resume):
                parts += [item.text, item.quote.text if item.quote else ""]
            if isinstance(item, Job):
                parts.append(json.dumps(item.data, ensure_ascii=False))
        return "\n".join(parts)


def add(
    batch: Batch, conversation: ConversationId, origin: Origin, request: str, *items: Item
) -> None:
    entry = SetAside(
        conversation=conversation, origin=origin, request=request, items=items, at=time.time()
    )
    batch.add("LPUSH", _KEY, entry.dump())
    batch.add("LTRIM", _KEY, 0, KEPT - 1)
    batch.add("EXPIRE", _KEY, _KEPT_SECONDS)


async def entries(store: Store) -> list[SetAside]:
    """Newest first."""
    return [SetAside.load(stored) for stored in await store.redis.lrange(_KEY, 0, -1)]


async def drop(
    batch: Batch, chosen: Callable[[SetAside], bool], *, once: bool = False
) -> list[SetAside]:
    """With `once`, `batch` is refused if another has dropped one of them meanwhile."""
    dropped = []
    for stored in await batch.store.redis.lrange(_KEY, 0, -1):
        if chosen(entry := SetAside.load(stored)):
            if once:
                batch.require("LPOS", _KEY, stored, equals=ANYTHING)
            batch.add("LREM", _KEY, 1, stored)
            dropped.append(entry)
    return dropped


async def post_again(batch: Batch, entry: SetAside) -> None:
    """As if it were asked now: an earlier /stop does not reach it, and it follows a link."""
    origin = entry.origin.but(at=time.time())
    if origin.chat.private and (person := await people.by_account(batch.store, origin.account)):
        origin = origin.moved_to(person.audience)
    conversation = origin.audience + entry.conversation.removeprefix(entry.origin.audience)
    for item in entry.items:
        again = item if isinstance(item, Resume) else item.but(origin=origin)
        inbox.post(batch, ConversationId(conversation), again)
