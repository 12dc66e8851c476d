"""The indexes that this process holds. Each is checked against Redis before every use."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from recado_core.process import threads
from recado_core.process.background import cancel, log_failure
from recado_core.process.resources import Resources
from recado_memory import index_files, shelves, witness
from recado_memory.errors import RecallDown
from recado_memory.memory import Memory, Shelf, key_of
from recado_memory.shelves import ShelfState

if TYPE_CHECKING:
    from recado_memory.index import Index

T = TypeVar("T")
_IDLE_SECONDS = 1800
_DEAD_ROWS_BORNE = 500
_CHANGES_BORNE = 500  # by a file, which the log of changes then brings up to date


@dataclass
class OpenIndex:
    index: "Index"
    versions: dict[Shelf, int] = field(default_factory=dict)  # what the index reflects
    states: dict[Shelf, ShelfState] = field(default_factory=dict)  # as of its last opening
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    used: float = 0
    saved: int = 0  # the sum of the versions that its file has


class OpenIndexes:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._held: dict[tuple[Shelf, ...], OpenIndex] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @contextlib.asynccontextmanager
    async def open(self, names: tuple[Shelf, ...]) -> AsyncIterator[OpenIndex]:
        """Give an up-to-date index of some shelves, and the sole use of it."""
        held = self._held.get(names) or self._held.setdefault(names, OpenIndex(_new_index()))
        held.used = time.monotonic()
        async with held.lock:
            try:
                held.states = await shelves.states(self._resources.store, names)
                if not held.versions and is_large(held.states):
                    await self._load(held)
                if len(held.index.memories) > 2 * len(held.index.rows) + _DEAD_ROWS_BORNE:
                    held.index, held.versions = _new_index(), {}
                for shelf, state in held.states.items():
                    if state.version != (known := held.versions.get(shelf, 0)):
                        await self._catch_up(held.index, shelf, known)
                    held.versions[shelf] = state.version
                yield held
            except asyncio.CancelledError:
                held.index, held.versions = _new_index(), {}  # a thread may still be in it
                raise

    async def _file(self, states: dict[Shelf, ShelfState]) -> Path:
        used = {shelf: state for shelf, state in states.items() if state.version}
        epoch = await witness.epoch(self._resources.store)
        return index_files.path(self._resources.settings, used, epoch)

    async def _load(self, held: OpenIndex) -> None:
        if loaded := await threads.for_recall(index_files.load, await self._file(held.states)):
            held.index, versions = loaded
            held.versions = {shelf: versions.get(shelf, 0) for shelf in held.states}
            held.saved = sum(versions.values())

    async def save(self, names: tuple[Shelf, ...]) -> None:
        """Write a large index's file, if that is missing or far behind."""
        if not is_large(states := await shelves.states(self._resources.store, names)):
            return
        held, total = self._held.get(names), sum(state.version for state in states.values())
        is_recent = held is None or total - held.saved < _CHANGES_BORNE
        if is_recent and (await self._file(states)).exists():
            return
        async with self.open(names) as held:
            file = await self._file(held.states)
            await asyncio.to_thread(index_files.save, file, held.index, held.versions)
            held.saved = sum(held.versions.values())

    async def _catch_up(self, index: "Index", shelf: Shelf, version: int) -> None:
        store = self._resources.store
        if (changed := await shelves.changed_since(store, shelf, version)) is None:
            for key in [key for key in index.rows if key.startswith(key_of(shelf, ""))]:
                index.remove(key)
            async for page in shelves.pages(store, shelf):
                await _put_all(index, page)
        else:
            for memory_id in changed:
                index.remove(key_of(shelf, memory_id))
            await _put_all(index, await shelves.get(store, shelf, changed))

    async def within(self, seconds: float, work: Coroutine[Any, Any, T]) -> T:
        """Give up on `work` with `RecallDown`, but let it finish: it may be building an index."""
        task = asyncio.create_task(work, name="Recall")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            await asyncio.wait([task], timeout=seconds)
        finally:
            if not task.done():
                task.add_done_callback(_log_abandoned)
        if not task.done():
            raise RecallDown("it is taking too long")
        return task.result()

    def drop_idle(self) -> None:
        fresh = time.monotonic() - _IDLE_SECONDS
        self._held = {names: held for names, held in self._held.items() if held.used > fresh}

    async def close(self) -> None:
        await cancel(self._tasks)


def is_large(states: dict[Shelf, ShelfState]) -> bool:
    return sum(state.version for state in states.values()) >= index_files.FROM_VERSION


def _new_index() -> "Index":
    from recado_memory.index import Index

    return Index()


async def _put_all(index: "Index", memories: Sequence[Memory]) -> None:
    def put() -> None:
        for memory in memories:
            index.put(memory)

    if len(memories) > 20:
        await asyncio.to_thread(put)
    else:
        put()


def _log_abandoned(task: asyncio.Task[Any]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log_failure("Recall", error)
