"""Each audience's changes that can be taken back, newest first. A request comes back whole."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence

from pydantic import Field, JsonValue

from recado_core.handlers import A, JobType
from recado_core.identity import groups, people
from recado_core.identity.ids import AudienceId, new_id
from recado_core.mailbox.messages import Button, Origin
from recado_core.mailbox.taps import Tap
from recado_core.storage.capped import CappedList
from recado_core.storage.declared import Backup, Data, Every, Exporting, Forgetting, Moving, Rows
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label

KEPT_REQUESTS = 1000
KEPT_SECONDS = 30 * 86_400


class Change(Record):
    """The job `undo.<kind>` takes it back. That job is given `before` as its data."""

    id: str = Field(default_factory=new_id)
    kind: str
    origin: Origin
    summary: Text  # what undoing will do, in the person's language
    before: dict[str, JsonValue]
    at: float = Field(default_factory=time.time)


class UndoTap(Tap, kind="undo"):
    fingerprint: str = ""  # of what was shown. With none, it is shown first
    request: str = ""  # with none, it is the latest


def request_of(origin: Origin) -> str:
    """An id that all the changes of one message, command or tap share."""
    return hashlib.sha256(f"{origin.account} {origin.at}".encode()).hexdigest()[:12]


def button(origin: Origin) -> Button:
    """Make a button that offers to take back that request, whatever has been done since."""
    return UndoTap(request=request_of(origin)).button(label("undo_button", origin.language))


def _list(audience: AudienceId) -> CappedList[Change]:
    return CappedList(f"undo:{audience}", Change, None, KEPT_SECONDS)


def record(batch: Batch, change: Change) -> None:
    _list(change.origin.audience).push(batch, change)


def remember(batch: Batch, origin: Origin, job: JobType[A], before: A, summary: str) -> None:
    """Record a change. `job`, whose name starts with `undo.`, takes the change back."""
    data = before.model_dump(mode="json", include=before.model_fields_set)
    record(
        batch,
        Change(kind=job.name.removeprefix("undo."), origin=origin, summary=summary, before=data),
    )


async def drop(batch: Batch, audience: AudienceId, chosen: Callable[[Change], bool]) -> None:
    await _list(audience).drop(batch, chosen)


async def remove(batch: Batch, gone: Sequence[Change]) -> None:
    """Remove changes, all of one audience."""
    ids = {change.id for change in gone}
    await drop(batch, gone[0].origin.audience, lambda change: change.id in ids)


async def changes(store: Store, audience: AudienceId) -> list[Change]:
    return [change for request in await requests(store, audience) for change in request]


async def requests(store: Store, audience: AudienceId) -> list[list[Change]]:
    """List each request's changes. The one that changed something last comes first."""
    by_request: dict[str, list[Change]] = {}
    for change in await _list(audience).read(store):
        by_request.setdefault(request_of(change.origin), []).append(change)
    recent = [one for one in by_request.values() if one[0].at > time.time() - KEPT_SECONDS]
    return recent[:KEPT_REQUESTS]


async def rewrite(batch: Batch, renewed: Callable[[Change], Change | None]) -> None:
    """Replace every stored change for which `renewed` gives another, for a migration."""
    async for key in batch.store.redis.scan_iter("undo:*", count=1000, _type="list"):
        for place, stored in enumerate(await batch.store.redis.lrange(key, 0, -1)):
            if change := renewed(Change.load(stored)):
                batch.add("LSET", key, place, change.dump())


async def prune(store: Store) -> None:
    audiences = [person.audience for person in await people.everyone(store)]
    for audience in (*audiences, *(group.id for group in await groups.every_group(store))):
        stored = await _list(audience).read(store)
        kept = {change.id for change in await changes(store, audience)}
        if old := [change for change in stored if change.id not in kept]:
            await remove(batch := store.batch(), old)
            await batch.commit()


async def _forget(event: Forgetting) -> None:
    def chosen(change: Change) -> bool:
        held = f"{change.summary}\n{json.dumps(change.before, ensure_ascii=False)}"
        # A snapshot has no summary, and goes with its files.
        return (
            bool(change.summary) and event.may_erase(change.origin.account) and event.matches(held)
        )

    await drop(event.batch, event.audience, chosen)


async def _drop(move: Moving) -> None:
    """Drop the changes of accounts that move.

    They name places that the account has left, where its /forget would no longer reach them.
    """
    await drop(move.batch, move.source, lambda one: one.origin.account in move.accounts)


async def _export(event: Exporting) -> Rows:
    found = await changes(event.store, event.audience)
    return [{"at": one.at, "text": one.summary} for one in found if one.summary]


DATA = Data(
    name="changes that can be undone",
    keys=("undo:*",),
    forget=_forget,
    link=_drop,
    unlink=_drop,
    export=_export,
    retention=Every(3600, lambda own: prune(own.store), at_start=False),
    backup=Backup.ALWAYS,
)
