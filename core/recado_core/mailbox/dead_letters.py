"""Work that kept failing, kept for a while so that an owner can try it again."""

import hashlib
import json
import time

from recado_core.identity import people
from recado_core.identity.ids import ConversationId
from recado_core.mailbox import inbox
from recado_core.mailbox.inbox import Item, Job, Resume
from recado_core.mailbox.messages import Origin
from recado_core.storage.capped import CappedList
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Rows
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch

KEPT = 200


class DeadLetter(Record):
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
    def code(self) -> str:
        """Short enough for a button."""
        return hashlib.sha256(self.id.encode()).hexdigest()[:16]

    @property
    def wording(self) -> str:
        parts = [self.request]
        for item in self.items:
            if not isinstance(item, Resume):
                parts += [item.text, item.quote.text if item.quote else ""]
            if isinstance(item, Job):
                parts.append(json.dumps(item.data, ensure_ascii=False))
        return "\n".join(parts)


_LIST = CappedList("set-aside", DeadLetter, KEPT, 30 * 86_400)
entries, drop = _LIST.read, _LIST.drop


def add(
    batch: Batch, conversation: ConversationId, origin: Origin, request: str, *items: Item
) -> DeadLetter:
    entry = DeadLetter(
        conversation=conversation, origin=origin, request=request, items=items, at=time.time()
    )
    _LIST.push(batch, entry)
    return entry


async def post_again(batch: Batch, entry: DeadLetter) -> None:
    """Post a failed message again, as if it were asked now: an earlier /stop does not reach it, and
    it follows a link.
    """
    origin = entry.origin.but(at=time.time())
    if origin.chat.private and (person := await people.by_account(batch.store, origin.account)):
        origin = origin.moved_to(person.audience)
    conversation = origin.audience + entry.conversation.removeprefix(entry.origin.audience)
    for item in entry.items:
        again = item if isinstance(item, Resume) else item.but(origin=origin)
        inbox.post(batch, ConversationId(conversation), again)


async def _forget(event: Forgetting) -> None:
    def chosen(one: DeadLetter) -> bool:
        of = one.origin
        return event.covers(of.audience, of.account, of.chat.private) and event.matches(one.wording)

    await drop(event.batch, chosen)


async def _export(event: Exporting) -> Rows:
    found = await entries(event.store)
    return [
        {"at": one.at, "text": one.wording}
        for one in found
        if event.covers(one.origin.audience, one.origin.account, one.origin.chat.private)
    ]


_BY_ACCOUNT = Because("Each is found, and tried again, by its account.")
DATA = Data(
    name="work that was set aside",
    keys=(_LIST.key,),
    forget=_forget,
    link=_BY_ACCOUNT,
    unlink=_BY_ACCOUNT,
    export=_export,
    retention=Because(f"The newest {KEPT} are kept, for 30 days."),
    backup=Backup.ALWAYS,
)
