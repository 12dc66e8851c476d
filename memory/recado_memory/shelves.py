"""The record of all memories, in Redis.

A change is written in its caller's batch, so it happens exactly once. It also raises its shelf's
version and logs its id, which tells each index what to read again.
"""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass

from recado_core.storage.store import Batch, Conflict, Store
from recado_memory.memory import Memory, Shelf

RECORD = "memory:shelf:"  # and a shelf: id -> Memory
ERASURES = "memory:erasures"  # shelf -> how many deletions there have been
_VERSIONS = "memory:version"  # shelf -> how many changes there have been
_SCRUBS = "memory:scrubs"  # shelf -> how often its indexes were told to leave no trace
_TO_SCRUB = "memory:scrub"  # set while erased text may remain in Redis's file
KEYS = (f"{RECORD}*", "memory:changes:*", _VERSIONS, ERASURES, _SCRUBS, _TO_SCRUB)
_CHANGES_KEPT = 2000
_READ_AT_ONCE = 2000


class Erased(Conflict):
    """Something was deleted since it was read, and writing now could bring it back."""


@dataclass(frozen=True)
class ShelfState:
    version: int
    erasures: str | None
    scrubs: int


def _changes(shelf: Shelf) -> str:
    return f"memory:changes:{shelf}"


def put(batch: Batch, memories: Iterable[Memory]) -> None:
    for memory in (memories := list(memories)):
        stored = memory.model_dump_json(exclude_defaults=True)
        batch.add("HSET", RECORD + memory.shelf, memory.id, stored)
    _log(batch, memories)


def delete(batch: Batch, memories: Sequence[Memory]) -> None:
    for memory in memories:
        batch.add("HDEL", RECORD + memory.shelf, memory.id)
    for shelf, count in Counter(memory.shelf for memory in memories).items():
        batch.add("HINCRBY", ERASURES, shelf, count)
    _log(batch, memories)


def _log(batch: Batch, changed: Sequence[Memory]) -> None:
    for shelf in {memory.shelf for memory in changed}:
        ids = [memory.id for memory in changed if memory.shelf == shelf]
        batch.add("RPUSH", _changes(shelf), *ids[-_CHANGES_KEPT:])
        batch.add("LTRIM", _changes(shelf), -_CHANGES_KEPT, -1)
        batch.add("HINCRBY", _VERSIONS, shelf, len(ids))


def require_no_erasure(batch: Batch, shelf: Shelf, since: ShelfState) -> None:
    batch.require("HGET", ERASURES, shelf, equals=since.erasures, otherwise=Erased)


async def get(store: Store, shelf: Shelf, ids: Sequence[str]) -> list[Memory]:
    """Read those of these memories that exist."""
    stored = await store.redis.hmget(RECORD + shelf, ids) if ids else []
    return [Memory.load(entry) for entry in stored if entry]


async def pages(store: Store, shelf: Shelf) -> AsyncIterator[list[Memory]]:
    """Read a whole shelf, in pieces that do not hold Redis up."""
    ids = await store.redis.hkeys(RECORD + shelf)
    for start in range(0, len(ids), _READ_AT_ONCE):
        yield await get(store, shelf, ids[start : start + _READ_AT_ONCE])


async def states(store: Store, shelves: Sequence[Shelf]) -> dict[Shelf, ShelfState]:
    together = store.redis.pipeline(transaction=True)
    together.hmget(_VERSIONS, shelves).hmget(ERASURES, shelves).hmget(_SCRUBS, shelves)
    return {
        shelf: ShelfState(int(version or 0), erasures, int(scrubs or 0))
        for shelf, version, erasures, scrubs in zip(shelves, *await together.execute(), strict=True)
    }


async def every_state(store: Store) -> dict[Shelf, ShelfState]:
    """Read every shelf's state, in few commands, since each worker does so every second."""
    together = store.redis.pipeline(transaction=True)
    together.hgetall(_VERSIONS).hgetall(ERASURES).hgetall(_SCRUBS)
    versions, erasures, scrubs = await together.execute()
    return {
        shelf: ShelfState(int(version), erasures.get(shelf), int(scrubs.get(shelf, 0)))
        for shelf, version in versions.items()
    }


async def size(store: Store, shelves: Iterable[Shelf]) -> int:
    return sum([await store.redis.hlen(RECORD + shelf) for shelf in shelves])


async def changed_since(store: Store, shelf: Shelf, version: int) -> list[str] | None:
    """List the ids changed after `version`, or None if the log does not reach back that far."""
    together = store.redis.pipeline(transaction=True)
    now, ids = await together.hget(_VERSIONS, shelf).lrange(_changes(shelf), 0, -1).execute()
    behind = int(now or 0) - version
    return list(set(ids[len(ids) - behind :])) if 0 <= behind <= len(ids) else None


def want_scrub(batch: Batch, shelves: Iterable[Shelf]) -> None:
    """Ask that no file keep a trace of what has been deleted from these shelves."""
    batch.add("INCR", _TO_SCRUB)
    for shelf in shelves:
        batch.add("HINCRBY", _SCRUBS, shelf, 1)


async def scrub_wanted(store: Store) -> str | None:
    """Give a mark for `note_scrubbed`, if Redis's own file is to be rewritten."""
    mark: str | None = await store.redis.get(_TO_SCRUB)
    return mark


def note_scrubbed(batch: Batch, mark: str) -> None:
    batch.require("GET", _TO_SCRUB, equals=mark)
    batch.add("DEL", _TO_SCRUB)
