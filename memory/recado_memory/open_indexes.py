"""The indexes that this process holds. Each is checked against Redis before every use."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from recado_core.process import threads
from recado_core.process.background import cancel, log_failure
from recado_core.process.resources import Resources
from recado_memory import index_files, shelves
from recado_memory.embedder import Embedder
from recado_memory.errors import MemoryDown
from recado_memory.memory import Memory, Shelf, key_of
from recado_memory.shelves import State

if TYPE_CHECKING:
    from recado_memory.chroma import Chroma
    from recado_memory.index import Index

T = TypeVar("T")
_IDLE_SECONDS = 1800
_DEAD_ROWS_BORNE = 500
_CHANGES_BORNE = 500  # by a file, which the log of changes then brings up to date


@dataclass
class Held:
    index: "Index"
    states: dict[Shelf, State] = field(default_factory=dict)  # what the index reflects
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    used: float = 0
    saved: int = 0  # the sum of the versions that its file has


class OpenIndexes:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._held: dict[tuple[Shelf, ...], Held] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @contextlib.asynccontextmanager
    async def open(self, names: tuple[Shelf, ...]) -> AsyncIterator[Held]:
        """An up-to-date index of some shelves, and the sole use of it. Raises `MemoryDown`."""
        held = self._held.get(names) or self._held.setdefault(names, Held(self._new_index()))
        held.used = time.monotonic()
        async with held.lock:
            try:
                states = await shelves.states(self._resources.store, names)
                if not held.states and is_large(states):
                    await self._load(held, names, states)
                live = len(held.index.rows)
                if len(held.index.memories) > 2 * live + _DEAD_ROWS_BORNE:
                    held.index, held.states = self._new_index(), {}
                for shelf, state in states.items():
                    await self._catch_up(held.index, shelf, held.states.get(shelf), state)
                    held.states[shelf] = state
                yield held
            except asyncio.CancelledError:
                held.index, held.states = self._new_index(), {}  # a thread may still be in it
                raise

    async def _load(self, held: Held, names: tuple[Shelf, ...], now: dict[Shelf, State]) -> None:
        file = index_files.path(self._resources.settings, names)
        embedder = self._resources.get(Embedder).name
        found = await threads.for_recall(index_files.load, file, embedder)
        if found and all(version <= now[shelf].version for shelf, version in found[1].items()):
            held.index, held.saved = found[0], sum(found[1].values())
            held.states = {shelf: State(version, None, {}) for shelf, version in found[1].items()}

    async def save(self, names: tuple[Shelf, ...]) -> None:
        """Write a large index's file, if that is missing or far behind. Raises `MemoryDown`."""
        store, file = self._resources.store, index_files.path(self._resources.settings, names)
        if not is_large(states := await shelves.states(store, names)):
            return
        held, total = self._held.get(names), sum(state.version for state in states.values())
        if file.exists() and (held is None or total - held.saved < _CHANGES_BORNE):
            return
        async with self.open(names) as held:
            versions = {shelf: state.version for shelf, state in held.states.items()}
            embedder = self._resources.get(Embedder).name
            await asyncio.to_thread(index_files.save, file, held.index, embedder, versions)
            held.saved = sum(versions.values())
            now = await shelves.states(store, names)
            if any(now[shelf].erasures != held.states[shelf].erasures for shelf in names):
                file.unlink(missing_ok=True)  # it holds what was erased meanwhile

    def _new_index(self) -> "Index":
        from recado_memory.index import Index

        return Index(self._resources.get(Embedder).name)

    def _chroma(self) -> "Chroma":
        from recado_memory.chroma import Chroma

        return self._resources.get(Chroma)

    async def _catch_up(self, index: "Index", shelf: Shelf, then: State | None, now: State) -> None:
        version, applied = (then.version, dict(then.pending)) if then else (0, {})
        if now.version != version:
            store = self._resources.store
            if (changed := await shelves.changed_since(store, shelf, version)) is None:
                applied = {}
                for key in [key for key in index.rows if key.startswith(key_of(shelf, ""))]:
                    index.remove(key)
                async for page in self._chroma().pages(shelf):
                    await _put_all(index, page)
            else:
                found = await self._chroma().get([key_of(shelf, one) for one in changed])
                for memory_id in changed:
                    applied.pop(memory_id, None)
                    index.remove(key_of(shelf, memory_id))
                await _put_all(index, found)
        fresh = {one: entry for one, entry in now.pending.items() if applied.get(one) != entry}
        for memory_id in fresh:
            index.remove(key_of(shelf, memory_id))
        await _put_all(index, [Memory.load(e) for e in fresh.values() if e != shelves.DELETED])

    async def within(self, seconds: float, work: Coroutine[Any, Any, T]) -> T:
        """Give up on `work` with `MemoryDown`, but let it finish: it may be building an index."""
        task = asyncio.create_task(work, name="Recall")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            await asyncio.wait([task], timeout=seconds)
        finally:
            if not task.done():
                task.add_done_callback(_log_abandoned)
        if not task.done():
            raise MemoryDown("it is taking too long")
        return task.result()

    def drop_idle(self) -> None:
        fresh = time.monotonic() - _IDLE_SECONDS
        self._held = {names: held for names, held in self._held.items() if held.used > fresh}

    async def close(self) -> None:
        await cancel(self._tasks)


def is_large(states: dict[Shelf, State]) -> bool:
    return sum(state.version for state in states.values()) >= index_files.FROM_VERSION


async def _put_all(index: "Index", memories: Sequence[Memory]) -> None:
    def put() -> None:
        for memory in memories:
            index.put(memory)

    if len(memories) > 20:
        await asyncio.to_thread(put)
    else:
        put()


def _log_abandoned(task: asyncio.Task[Any]) -> None:
    # An outage is in the health report already.
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, MemoryDown):
        log_failure("Recall", error)
