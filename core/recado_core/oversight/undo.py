"""Each audience's list of changes that can be taken back, newest first."""

import json
import time

from pydantic import Field, JsonValue

from recado_core.handlers import A, JobType
from recado_core.identity.ids import AudienceId, new_id
from recado_core.mailbox.messages import Origin
from recado_core.storage.capped import CappedList
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Moving, Rows
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

KEPT = 50
KEPT_SECONDS = 30 * 86_400


class Change(Record):
    """The job `undo.<kind>` takes it back. That job is given `before` as its data."""

    id: str = Field(default_factory=new_id)
    kind: str
    origin: Origin
    summary: Text  # what undoing will do, in the person's language
    before: dict[str, JsonValue]
    at: float = Field(default_factory=time.time)


def _list(audience: AudienceId) -> CappedList[Change]:
    return CappedList(f"undo:{audience}", Change, KEPT, KEPT_SECONDS)


def record(batch: Batch, change: Change) -> None:
    _list(change.origin.audience).push(batch, change)


def remember(batch: Batch, origin: Origin, job: JobType[A], before: A, summary: str) -> None:
    """`job`, whose name starts with `undo.`, takes the change back."""
    kind, data = (
        job.name.removeprefix("undo."),
        before.model_dump(mode="json", include=before.model_fields_set),
    )
    record(batch, Change(kind=kind, origin=origin, summary=summary, before=data))


async def remove(batch: Batch, change: Change) -> None:
    await _list(change.origin.audience).drop(batch, lambda one: one.id == change.id)


async def changes(store: Store, audience: AudienceId) -> list[Change]:
    found = await _list(audience).read(store)
    return [change for change in found if change.at > time.time() - KEPT_SECONDS]


async def _forget(event: Forgetting) -> None:
    def chosen(change: Change) -> bool:
        held = f"{change.summary}\n{json.dumps(change.before, ensure_ascii=False)}"
        # A snapshot of files has no summary, and is no memory.
        return (
            bool(change.summary) and event.may_erase(change.origin.account) and event.matches(held)
        )

    await _list(event.audience).drop(event.batch, chosen)


async def _drop(move: Moving) -> None:
    """They name places that the account has left, where its /forget would no longer reach them."""
    await _list(move.source).drop(move.batch, lambda one: one.origin.account in move.accounts)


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
    retention=Because(f"The newest {KEPT} are kept, for 30 days."),
    backup=Backup.ALWAYS,
)
