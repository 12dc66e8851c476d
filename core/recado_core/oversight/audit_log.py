"""The audit log's chain. Each entry's hash covers a digest of its content, not the content, so
that content can be erased and the chain still verifies."""

import contextlib
import hashlib
import json
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from recado_core.identity.ids import is_group, is_household, new_id
from recado_core.oversight.audit import UNCHAINED, AuditEvent
from recado_core.oversight.redaction import Redactor
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data, Every, Exporting, Forgetting, Rows
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Conflict, Store

_LOG = "audit:log"  # a stream whose ids are the entries' numbers
_HEAD = "audit:head"  # "number hash" of the newest entry
_START = "audit:start"  # the same, of the newest that was pruned
_CONTENT = "audit:content"  # number -> salt and content. The salt defeats guessing from a digest
_NOTHING = "0 " + "0" * 64
_SALT = len(new_id())
_PAGE = 500


class Link(Record):
    number: int
    event: AuditEvent  # without its content
    digest: str
    hash: str


@dataclass(frozen=True)
class AuditEntry:
    link: Link
    salted: str | None  # None once it has been erased

    @property
    def content(self) -> str | None:
        return self.salted and self.salted[_SALT:]


class BrokenChain(Exception):
    """The log is not as it was written."""


def _sha(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _hash(previous: str, number: int, event: AuditEvent, digest: str) -> str:
    facts = [event.at, event.kind, event.action, event.account, event.audience]
    return _sha(json.dumps([previous, number, *facts, digest]))


async def chain(store: Store, redact: Redactor) -> None:
    """Move new events onto the chain. They are written apart so that writers never contend."""
    while True:
        head = await store.redis.get(_HEAD)
        if not (waiting := await store.redis.lrange(UNCHAINED, 0, _PAGE - 1)):
            return
        batch = store.batch()
        batch.require("GET", _HEAD, equals=head)
        last, previous = (head or _NOTHING).split()
        for number, event in enumerate(map(AuditEvent.load, waiting), int(last) + 1):
            salted = new_id() + redact(event.content)
            previous = _hash(previous, number, event, _sha(salted))
            link = Link(
                number=number, event=event.but(content=""), digest=_sha(salted), hash=previous
            )
            batch.add("XADD", _LOG, f"{number}-0", "link", link.dump())
            batch.add("HSET", _CONTENT, number, salted)
        batch.add("SET", _HEAD, f"{number} {previous}")
        batch.add("LPOP", UNCHAINED, len(waiting))
        with contextlib.suppress(Conflict):  # another process chained them
            await batch.commit()


async def entries(
    store: Store, *, newest_first: bool = False, past: int | None = None
) -> AsyncIterator[AuditEntry]:
    """Read the log's entries. `past` is the number to go on from, which is left out."""
    while True:
        if newest_first:
            page = await store.redis.xrevrange(_LOG, f"({past}-0" if past else "+", count=_PAGE)
        else:
            page = await store.redis.xrange(_LOG, f"({past}-0" if past else "-", count=_PAGE)
        if not page:
            return
        links = [Link.load(fields["link"]) for _, fields in page]
        contents = await store.redis.hmget(_CONTENT, [link.number for link in links])
        for link, salted in zip(links, contents, strict=True):
            yield AuditEntry(link, salted)
        past = int(page[-1][0].partition("-")[0])


async def verify(store: Store) -> tuple[int, str]:
    """How many entries there are, and the newest hash. Raises `BrokenChain`."""
    start, head = (mark or _NOTHING for mark in await store.redis.mget(_START, _HEAD))
    number, previous, reached_head = int(start.split()[0]), start.split()[1], start == head
    async for entry in entries(store, past=number):
        link, number = entry.link, number + 1
        if link.number != number:
            raise BrokenChain(f"entry {number} is missing")
        if link.hash != _hash(previous, number, link.event, link.digest):
            raise BrokenChain(f"entry {number} has been changed")
        if entry.salted is not None and _sha(entry.salted) != link.digest:
            raise BrokenChain(f"the content of entry {number} has been changed")
        previous = link.hash
        reached_head |= head == f"{number} {previous}"
    if not reached_head:
        raise BrokenChain(f"the entries after {number} are missing")
    return number - int(start.split()[0]), previous


async def erase(batch: Batch, chosen: Callable[[AuditEvent, str], bool]) -> None:
    """Erase the content of some entries. `chosen` is given each event and its content."""
    async for entry in entries(batch.store):
        if entry.content and chosen(entry.link.event, entry.content):
            batch.add("HDEL", _CONTENT, entry.link.number)


async def prune(store: Store, settings: Settings) -> None:
    batch, last = store.batch(), None
    batch.require("GET", _START, equals=await store.redis.get(_START))
    excess = await store.redis.xlen(_LOG) - settings.max_audit_entries
    for _, fields in await store.redis.xrange(_LOG, count=4 * _PAGE if excess > 0 else _PAGE):
        link = Link.load(fields["link"])
        if excess <= 0 and link.event.at > time.time() - settings.audit_days * 86_400:
            break
        excess, last = excess - 1, link
        batch.add("HDEL", _CONTENT, link.number)
    if last:
        batch.add("XTRIM", _LOG, "MINID", f"{last.number + 1}-0")
        batch.add("SET", _START, f"{last.number} {last.hash}")
        with contextlib.suppress(Conflict):  # another process pruned them
            await batch.commit()


def _is_private(event: AuditEvent) -> bool:
    return event.audience is not None and not (
        is_group(event.audience) or is_household(event.audience)
    )


async def _forget(event: Forgetting) -> None:
    await chain(event.store, Redactor(event.settings))

    def chosen(of: AuditEvent, content: str) -> bool:
        return event.covers(of.audience, of.account, _is_private(of)) and event.matches(content)

    await erase(event.batch, chosen)


async def _export(event: Exporting) -> Rows:
    return [
        {"at": of.at, "action": of.action, "text": entry.content}
        async for entry in entries(event.store)
        if event.covers((of := entry.link.event).audience, of.account, _is_private(of))
    ]


_BY_ACCOUNT = Because("The chain cannot change. Entries are found by their account.")
DATA = Data(
    name="audit log",
    keys=("audit:*",),
    forget=_forget,
    link=_BY_ACCOUNT,
    unlink=_BY_ACCOUNT,
    export=_export,
    retention=Every(30, lambda own: prune(own.store, own.settings), at_start=False),
    backup=Backup.ALWAYS,
)
