"""Memory's side of Redis.

A change is first a *pending* entry, written in its caller's batch. So it happens exactly once, is
recalled at once, and needs no Chroma. Flushing it to Chroma raises the shelf's version and logs its
id, which tells each process what to read again.
"""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from recado_core.storage.store import Batch, Conflict, Store
from recado_memory.memory import Memory, Shelf

DELETED = ""
FLUSH_AFTER_SECONDS = 2.0

_VERSIONS = "memory:versions"  # shelf -> how many changes have been flushed
_DUE = "memory:due"  # shelves with pending entries, scored by when to flush them
_EMBEDDED = "memory:embedded"  # shelf -> the embedder that made all its vectors, or ""
PENDING = "memory:pending:"
ERASURES = "memory:erasures"  # shelf -> how many deletions there have been
_ERASED = "memory:erased"  # their keys, scored by when, so that no backup brings them back
_ERASED_SECONDS = 400 * 86_400
_TO_SCRUB = "memory:scrub"  # set while erased text may remain in the stores' files
KEYS = (_VERSIONS, _DUE, _EMBEDDED, ERASURES, _ERASED, _TO_SCRUB)
_CHANGES_KEPT = 2000


class Erased(Conflict):
    """Something was deleted since it was read, and writing now could bring it back."""


@dataclass(frozen=True)
class State:
    version: int
    erasures: str | None
    pending: dict[str, str]  # id -> a Memory, or DELETED


@dataclass(frozen=True)
class Totals:
    """Of changes, on all shelves."""

    pending: int
    flushed: int
    erased: int


def _pending(shelf: Shelf) -> str:
    return PENDING + shelf


def _changes(shelf: Shelf) -> str:
    return f"memory:changes:{shelf}"


def put(batch: Batch, memories: Iterable[Memory]) -> None:
    _change(batch, [(memory, memory.dump()) for memory in memories])


def delete(batch: Batch, memories: Sequence[Memory]) -> None:
    _change(batch, [(memory, DELETED) for memory in memories])
    for memory in memories:
        batch.add("ZADD", _ERASED, time.time(), memory.key)
    for shelf, count in Counter(memory.shelf for memory in memories).items():
        batch.add("HINCRBY", ERASURES, shelf, count)


async def erased_since(store: Store, moment: float) -> set[str]:
    return set(await store.redis.zrangebyscore(_ERASED, moment, "+inf"))


async def prune_erased(store: Store) -> None:
    await store.redis.zremrangebyscore(_ERASED, 0, time.time() - _ERASED_SECONDS)


def _change(batch: Batch, entries: Sequence[tuple[Memory, str]]) -> None:
    for memory, entry in entries:
        batch.add("HSET", _pending(memory.shelf), memory.id, entry)
    for shelf in {memory.shelf for memory, _ in entries}:
        batch.add("ZADD", _DUE, "NX", time.time() + FLUSH_AFTER_SECONDS, shelf)


def require_no_erasure(batch: Batch, shelf: Shelf, since: State) -> None:
    batch.require("HGET", ERASURES, shelf, equals=since.erasures, otherwise=Erased)


async def states(store: Store, shelves: Sequence[Shelf]) -> dict[Shelf, State]:
    together = store.redis.pipeline(transaction=True)
    together.hmget(_VERSIONS, shelves).hmget(ERASURES, shelves)
    for shelf in shelves:
        together.hgetall(_pending(shelf))
    versions, erasures, *pending = await together.execute()
    return {
        shelf: State(int(versions[n] or 0), erasures[n], pending[n])
        for n, shelf in enumerate(shelves)
    }


async def totals(store: Store) -> Totals:
    """A change that is flushed meanwhile may count twice, but is never missed."""
    together = store.redis.pipeline(transaction=True)
    for shelf in await store.redis.zrange(_DUE, 0, -1):
        together.hlen(_pending(shelf))
    *pending, flushed, erased = await together.hvals(_VERSIONS).hvals(ERASURES).execute()
    return Totals(sum(pending), sum(map(int, flushed)), sum(map(int, erased)))


async def changed_since(store: Store, shelf: Shelf, version: int) -> list[str] | None:
    """The ids flushed after `version`, or None if the log does not reach back that far."""
    together = store.redis.pipeline(transaction=True)
    now, ids = await together.hget(_VERSIONS, shelf).lrange(_changes(shelf), 0, -1).execute()
    behind = int(now or 0) - version
    return list(set(ids[len(ids) - behind :])) if 0 <= behind <= len(ids) else None


def note_changed(batch: Batch, shelf: Shelf, ids: Sequence[str]) -> None:
    batch.add("RPUSH", _changes(shelf), *ids)
    batch.add("LTRIM", _changes(shelf), -_CHANGES_KEPT, -1)
    batch.add("HINCRBY", _VERSIONS, shelf, len(ids))


def note_replaced(batch: Batch, shelf: Shelf, count: int) -> None:
    """With no log to follow, each process reads the whole shelf again."""
    batch.add("DEL", _changes(shelf))
    batch.add("HINCRBY", _VERSIONS, shelf, count + 1)
    note_embedded(batch, shelf, "")


def note_flushed(batch: Batch, shelf: Shelf, entries: dict[str, str]) -> None:
    """Refused if one of them has changed since, which must then be flushed too."""
    for memory_id, entry in entries.items():
        batch.require("HGET", _pending(shelf), memory_id, equals=entry)
    batch.add("HDEL", _pending(shelf), *entries)
    note_changed(batch, shelf, list(entries))


def rest(batch: Batch, shelf: Shelf) -> None:
    batch.require("EXISTS", _pending(shelf), equals=0)
    batch.add("ZREM", _DUE, shelf)


async def due(store: Store) -> list[tuple[Shelf, float]]:
    return list(await store.redis.zrangebyscore(_DUE, 0, time.time(), withscores=True))


def want_scrub(batch: Batch) -> None:
    batch.add("INCR", _TO_SCRUB)


async def scrub_wanted(store: Store) -> str | None:
    """A mark for `note_scrubbed`, once the deletions that asked for it have reached Chroma."""
    if not (mark := await store.redis.get(_TO_SCRUB)):
        return None
    waiting = await states(store, await store.redis.zrange(_DUE, 0, -1) or [Shelf("")])
    return None if any(DELETED in s.pending.values() for s in waiting.values()) else str(mark)


def note_scrubbed(batch: Batch, mark: str) -> None:
    batch.require("GET", _TO_SCRUB, equals=mark)
    batch.add("DEL", _TO_SCRUB)


def note_embedded(batch: Batch, shelf: Shelf, embedder: str, *, only_if_new: bool = False) -> None:
    batch.add("HSETNX" if only_if_new else "HSET", _EMBEDDED, shelf, embedder)


async def embedders(store: Store) -> dict[Shelf, str]:
    return dict(await store.redis.hgetall(_EMBEDDED))


async def versions(store: Store) -> dict[Shelf, int]:
    return {
        shelf: int(version) for shelf, version in (await store.redis.hgetall(_VERSIONS)).items()
    }
