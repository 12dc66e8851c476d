"""Each audience's list of changes that can be taken back, newest first."""

import time

from pydantic import Field, JsonValue

from recado_core.ids import AudienceId, new_id
from recado_core.messages import Origin
from recado_core.records import Record, Text
from recado_core.store import Batch, Store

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


def _key(audience: AudienceId) -> str:
    return f"undo:{audience}"


def record(batch: Batch, change: Change) -> None:
    key = _key(change.origin.audience)
    batch.add("LPUSH", key, change.dump())
    batch.add("LTRIM", key, 0, KEPT - 1)
    batch.add("EXPIRE", key, KEPT_SECONDS)


def remove(batch: Batch, change: Change) -> None:
    batch.add("LREM", _key(change.origin.audience), 1, change.dump())


async def changes(store: Store, audience: AudienceId) -> list[Change]:
    found = map(Change.load, await store.redis.lrange(_key(audience), 0, -1))
    return [change for change in found if change.at > time.time() - KEPT_SECONDS]
