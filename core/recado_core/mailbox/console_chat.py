"""The console's chat as a platform: what the owner sends, and what is on the screen.

The console writes events and reads the screen. The gateway does the opposite, as for any app.
"""

import base64
import time
from collections.abc import Callable

from pydantic import Field

from recado_core.identity.ids import (
    AccountId,
    ConversationId,
    MessageId,
    audience_of,
    chat_conversation,
)
from recado_core.mailbox.messages import Button, Chat, Incoming, Press
from recado_core.storage.declared import Backup, Because, Data, Forgetting
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

PLATFORM = "console"
TRIAL = "draft"  # the thread in which a draft is tried
MOST_WAITING = 100
KEPT = 100
_EVENTS = "console:events"
_SCREEN_SECONDS = 30 * 86_400
FILE_SECONDS = 86_400


class Line(Record):
    """One message on the screen."""

    id: MessageId
    text: Text
    html: Text | None = None  # the same text, escaped and styled; None for the owner's own
    buttons: tuple[tuple[Button, ...], ...] = ()
    file: Text | None = None  # its name
    at: float = Field(default_factory=time.time)


class _Event(Record):
    event: Press | Incoming


def chat_of(account: AccountId, *, trial: bool = False) -> Chat:
    return Chat(platform=PLATFORM, id=account, thread=TRIAL if trial else None)


def is_trial(conversation: ConversationId) -> bool:
    return conversation == chat_conversation(audience_of(conversation), f"{PLATFORM}:{TRIAL}")


def _screen(chat: Chat) -> str:
    return f"console:screen:{chat.thread or 'main'}:{chat.id}"


def _file(line: str) -> str:
    return f"console:file:{line}"


def submit(batch: Batch, event: Incoming | Press) -> None:
    """The caller keeps `waiting` under MOST_WAITING."""
    batch.add("XADD", _EVENTS, "*", "event", _Event(event=event).dump())


async def waiting(store: Store) -> int:
    return int(await store.redis.xlen(_EVENTS))


async def read(store: Store) -> dict[str, Incoming | Press]:
    """Read what was sent from the console, by position, waiting a little for the first.

    Each comes again until it is settled.
    """
    found = await store.redis.xread({_EVENTS: "0"}, block=5000)
    return {at: _Event.load(entry["event"]).event for _, entries in found for at, entry in entries}


def settle(batch: Batch, position: str) -> None:
    batch.add("XDEL", _EVENTS, position)


async def lines(store: Store, chat: Chat) -> list[Line]:
    return sorted(map(Line.load, await store.redis.hvals(_screen(chat))), key=lambda one: one.at)


async def line(store: Store, chat: Chat, message: str) -> Line | None:
    stored = await store.redis.hget(_screen(chat), message)
    return Line.load(stored) if stored else None


async def add(batch: Batch, chat: Chat, new: Line, content: bytes | None = None) -> None:
    if await batch.store.redis.hlen(_screen(chat)) >= KEPT:
        for old in (await lines(batch.store, chat))[: 1 - KEPT]:
            remove(batch, chat, old.id)
    put(batch, chat, new)
    if content is not None:
        batch.add("SET", _file(new.id), base64.b64encode(content), "EX", FILE_SECONDS)


def put(batch: Batch, chat: Chat, shown: Line) -> None:
    batch.add("HSET", _screen(chat), shown.id, shown.dump())
    batch.add("EXPIRE", _screen(chat), _SCREEN_SECONDS)


def remove(batch: Batch, chat: Chat, message: MessageId) -> None:
    batch.add("HDEL", _screen(chat), message)
    batch.add("DEL", _file(message))


async def file_of(store: Store, shown: Line) -> bytes | None:
    stored = await store.redis.get(_file(shown.id)) if shown.file else None
    return None if stored is None else base64.b64decode(stored)


async def erase(batch: Batch, account: AccountId, matches: Callable[[str], bool]) -> None:
    for chat in (chat_of(account), chat_of(account, trial=True)):
        for shown in await lines(batch.store, chat):
            content = (await file_of(batch.store, shown) or b"").decode(errors="replace")
            if matches(f"{shown.text}\n{shown.file or ''}\n{content}"):
                remove(batch, chat, shown.id)


async def _forget(event: Forgetting) -> None:
    for account in event.accounts:
        await erase(event.batch, account, event.matches)


_BY_ACCOUNT = Because("It is kept by account.")
DATA = Data(
    name="the console's chat",
    keys=(_EVENTS, "console:screen:*", "console:file:*"),
    forget=_forget,
    link=_BY_ACCOUNT,
    unlink=_BY_ACCOUNT,
    export=Because("It is a screen, as a phone's is. What was said on it is in memory."),
    retention=Because("It lasts 30 days."),
    backup=Backup.ALWAYS,
)
