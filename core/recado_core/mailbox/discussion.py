"""What was lately said in a group, so that the bot knows it when it is called in."""

import time
from collections.abc import Callable, Collection
from datetime import UTC, datetime

from pydantic import Field

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.mailbox.messages import Incoming, Origin
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Rows
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store
from recado_core.text.markdown import shorten

_KEPT = 200  # for each group, over all its threads
_KEPT_SECONDS = 86_400
_LONGEST_REMARK = 1000
_MOST_SHOWN = 40
_MOST_CHARS_SHOWN = 6000


class Remark(Record):
    """Whoever shows one to a model must mark it untrusted."""

    author: Text
    account: AccountId | None = None
    text: Text
    thread: str | None = None
    to_bot: bool = False
    message: str | None = None  # so that an edit can replace it
    at: float = Field(default_factory=time.time)

    @property
    def line(self) -> str:
        """Give the remark with its speaker.

        Always one line, so that no one can write in another's name.
        """
        return f"> {datetime.fromtimestamp(self.at, UTC):%H:%M} UTC, {self.author}: {self.text}"


def _key(group: AudienceId) -> str:
    return f"discussion:{group}"


async def note(batch: Batch, group: AudienceId, message: Incoming, *, to_bot: bool) -> None:
    if message.edited:
        await erase(batch, group, lambda remark: remark.message == message.message_id)
    files = "".join(f" [file: {attachment.name}]" for attachment in message.attachments)
    words = message.text or (message.quote.text if message.quote else "")
    if message.quote and message.forwarded:
        words = f"[forwarded from {shorten(message.quote.author or '', 60)}] {words}"
    if not (text := shorten(words + files, _LONGEST_REMARK)):
        return
    author = shorten(message.sender.name, 60)
    remark = Remark(
        author=author,
        account=message.sender.account,
        text=text,
        thread=message.chat.thread,
        to_bot=to_bot,
        message=message.message_id,
    )
    batch.add("ZADD", _key(group), remark.at, remark.dump())
    batch.add("ZREMRANGEBYSCORE", _key(group), 0, remark.at - _KEPT_SECONDS)
    batch.add("ZREMRANGEBYRANK", _key(group), 0, -_KEPT - 1)
    batch.add("EXPIRE", _key(group), _KEPT_SECONDS)


async def note_as_to_bot(batch: Batch, group: AudienceId, messages: Collection[str | None]) -> None:
    for stored in await batch.store.redis.zrange(_key(group), 0, -1):
        if (remark := Remark.load(stored)).message in messages:
            batch.add("ZREM", _key(group), stored)
            batch.add("ZADD", _key(group), remark.at, remark.but(to_bot=True).dump())


async def recent(store: Store, origin: Origin) -> list[Remark]:
    """What was said in the origin's thread before it, oldest first. Nothing in private."""
    stored = await store.redis.zrevrangebyscore(
        _key(origin.audience), origin.at, origin.at - _KEPT_SECONDS
    )
    found: list[Remark] = []
    room = _MOST_CHARS_SHOWN
    for remark in map(Remark.load, stored):
        if remark.thread == origin.chat.thread:
            room -= len(remark.line)
            if room < 0 or len(found) == _MOST_SHOWN:
                break
            found.append(remark)
    return found[::-1]


async def is_quiet_since(store: Store, group: AudienceId, at: float) -> bool:
    return not await store.redis.zcount(_key(group), f"({at}", "+inf")


async def clear(batch: Batch, origin: Origin) -> None:
    await erase(
        batch, origin.audience, lambda one: one.thread == origin.chat.thread and one.at <= origin.at
    )


async def erase(batch: Batch, group: AudienceId, which: Callable[[Remark], bool]) -> None:
    for stored in await batch.store.redis.zrange(_key(group), 0, -1):
        if which(Remark.load(stored)):
            batch.add("ZREM", _key(group), stored)


async def _forget(event: Forgetting) -> None:
    await erase(
        event.batch,
        event.audience,
        lambda one: event.may_erase_a_copy(one.account) and event.matches(one.text),
    )


async def _export(event: Exporting) -> Rows:
    remarks = map(Remark.load, await event.store.redis.zrange(_key(event.audience), 0, -1))
    return [one.model_dump(include={"at", "author", "text"}) for one in remarks]


_OF_GROUPS = Because("Only groups have one.")
DATA = Data(
    name="recent discussion",
    keys=("discussion:*",),
    forget=_forget,
    link=_OF_GROUPS,
    unlink=_OF_GROUPS,
    export=_export,
    retention=Because("It lasts a day."),
    backup=Backup.ALWAYS,
)
