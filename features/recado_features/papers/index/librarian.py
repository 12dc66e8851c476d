"""Keeping each index in line with its folder. A new file, a change, a deletion and a loss are all this."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass

from recado_core.identity.ids import SYSTEM
from recado_core.process import background
from recado_core.process.resources import Resources
from recado_memory.errors import ChromaFailed, RecallDown
from recado_memory.vectors.index import VectorIndex
from recado_tools.documents import pictures
from recado_tools.workspace.paths import Reach

from ..data import LEFT_OUT
from . import passages, sources
from .database import IndexState, Paper, PaperDatabase
from .meaning import PaperVectors
from .sources import PaperSource

log = logging.getLogger(__name__)

# A note may be saved every few seconds, and a scrub rewrites the whole index.
SCRUB_EDITS_WITHIN_SECONDS = 600
_ROUND_SECONDS = 15  # of reading or embedding, before the folder is looked at again
_SAVE_EVERY_SECONDS = 1
_FILES_A_SECOND, _FILES_A_SOURCE_COSTS = 1000, 50  # so that looking takes about 1% of a core
_LONG_WORK_SECONDS = 60  # no search waits for work that has taken this long already
_AFTER_A_FAILURE_SECONDS = 30
_FAILURES_BORNE = 2  # in a row. After one more, a collection is taken to be damaged
_PASSING_CAUSES = ("cause_slow", "cause_parser_crash", "cause_no_permission")
_SLOW_SUFFIXES = (".jpg", ".jpeg", ".png", ".heic", ".webp", ".tif", ".tiff")


@dataclass(frozen=True)
class Backlog:
    """How a folder differs from its index."""

    files: int
    unread: dict[str, str]  # the new and changed files' stamps, by their paths
    gone: list[str]
    state: IndexState


class Librarian:
    """Works on each source in a task of its own, so that no one's backlog holds up another's."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._settings = resources, resources.settings
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._started_at: dict[str, float] = {}
        self._embedding = asyncio.Lock()  # recall shares the embedder
        self._seen: set[str] = set()
        self._failures: Counter[str] = Counter()
        self._resting_until: dict[str, float] = {}
        self._erased_at = sources.last_erasure(self._settings)

    async def close(self) -> None:
        await background.cancel(self._tasks.values())

    async def look_around(self) -> int:
        """Start work on each source that needs some, and give the seconds to rest before the next look."""
        if self.has_news_of_an_erasure():
            self._erased_at = sources.last_erasure(self._settings)
            await background.cancel(self._tasks.values())  # a long scan must not hold it up
        files = 0
        for source in await asyncio.to_thread(sources.every_source, self._settings):
            if not self._is_at_work(source):
                backlog = await self.backlog(source)
                files += backlog.files + _FILES_A_SOURCE_COSTS
                if self._has_work(source, backlog):
                    self._start(source)
        return files // _FILES_A_SECOND

    def has_news_of_an_erasure(self) -> bool:
        return sources.last_erasure(self._settings) != self._erased_at

    async def catch_up(self, source: PaperSource, seconds: float) -> Backlog:
        """Wait a while for a source's index to be whole, and give what it then lacks."""
        deadline = time.monotonic() + seconds
        if self._is_at_work(source):
            deadline = min(deadline, self._started_at[source.name] + _LONG_WORK_SECONDS)
        while True:
            backlog = await self.backlog(source)
            is_whole = not (backlog.unread or self._needs_vectors(source, backlog))
            if is_whole or (left := deadline - time.monotonic()) <= 0:
                return backlog
            await asyncio.wait([self._start(source)], timeout=left)

    async def backlog(self, source: PaperSource) -> Backlog:
        database, is_followed = PaperDatabase(source.index_file), source.audience == SYSTEM
        left_out = await self._resources.store.redis.smembers(LEFT_OUT) if is_followed else ()
        if source.name not in self._seen:
            self._seen.add(source.name)
            ocr = [passages.NO_OCR] if pictures.has_ocr() else []
            await asyncio.to_thread(database.doubt, [*_PASSING_CAUSES, *ocr])

        def compare() -> Backlog:
            listed = source.stamps(self._reach(source).allows)
            stamps = {path: stamp for path, stamp in listed.items() if stamp not in left_out}
            if not source.index_file.exists():
                return Backlog(len(stamps), stamps, [], IndexState())
            known = database.stamps()
            unread = {path: stamp for path, stamp in stamps.items() if known.get(path) != stamp}
            return Backlog(len(stamps), unread, [*known.keys() - stamps.keys()], database.state())

        return await asyncio.to_thread(compare)

    def _has_work(self, source: PaperSource, backlog: Backlog) -> bool:
        if backlog.unread or backlog.gone:
            return True
        is_due = self._needs_scrub(backlog.state) and not self._is_resting(source)
        return is_due or self._needs_vectors(source, backlog)

    def _needs_scrub(self, state: IndexState) -> bool:
        if state.scrub_at is None or state.dirty_since is None:
            return False
        return state.scrub_at <= time.time() or state.dirty_since <= self._erased_at

    def _needs_vectors(self, source: PaperSource, backlog: Backlog) -> bool:
        if not backlog.files or self._is_resting(source):
            return False
        return PaperVectors(self._resources, source).is_behind(backlog.state)

    def _is_resting(self, source: PaperSource) -> bool:
        return time.monotonic() < self._resting_until.get(source.name, 0)

    def _is_at_work(self, source: PaperSource) -> bool:
        return source.name in self._tasks and not self._tasks[source.name].done()

    def _reach(self, source: PaperSource) -> Reach:
        if source.audience == SYSTEM:
            return Reach.of_owners(self._settings)
        return Reach(source.root, (), (), ())

    def _start(self, source: PaperSource) -> asyncio.Task[None]:
        if not self._is_at_work(source):
            self._started_at[source.name] = time.monotonic()
            self._tasks[source.name] = asyncio.create_task(
                self._work_on(source), name="Indexing papers"
            )
        return self._tasks[source.name]

    async def _work_on(self, source: PaperSource) -> None:
        try:
            while True:
                async with self._resources.leases.hold(f"papers:{source.name}", wait=True):
                    if not self._has_work(source, backlog := await self.backlog(source)):
                        return
                    await self._round(source, backlog)
        except Exception as error:  # noqa: BLE001 - logged, and the next look tries again
            background.log_failure("Indexing papers", error)
            await asyncio.sleep(_AFTER_A_FAILURE_SECONDS)

    async def _round(self, source: PaperSource, backlog: Backlog) -> None:
        """Do the most pressing work. Erasing comes first. Reading and embedding take turns."""
        database, vectors = PaperDatabase(source.index_file), PaperVectors(self._resources, source)
        if backlog.gone:
            await asyncio.to_thread(database.remove, backlog.gone)
        elif self._needs_scrub(backlog.state) and not self._is_resting(source):
            await asyncio.to_thread(database.rewrite)
            async with self._minding_failures(source):
                await (vectors.scrub() if backlog.files else vectors.drop())
                await asyncio.to_thread(database.note_scrubbed)
                if not backlog.files:
                    source.index_file.unlink(missing_ok=True)
        else:
            if backlog.unread:
                await self._read(source, backlog.unread)
            if not self._is_resting(source):
                async with self._minding_failures(source):
                    await self._embed(source)

    async def _read(self, source: PaperSource, unread: dict[str, str]) -> None:
        database, reach, read = PaperDatabase(source.index_file), self._reach(source), []
        started = saved = time.monotonic()
        for path in sorted(unread, key=lambda path: path.lower().endswith(_SLOW_SUFFIXES)):
            if reach.allows(source.root / path):
                read.append(await passages.read(self._resources, source, path, unread[path]))
            else:  # such as Recado's own settings. It is noted, so as not to be tried again
                read.append((Paper(path, unread[path], 0), []))
            if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
                await asyncio.to_thread(database.put, read, SCRUB_EDITS_WITHIN_SECONDS)
                read, saved = [], time.monotonic()
            if time.monotonic() - started > _ROUND_SECONDS:
                break
        await asyncio.to_thread(database.put, read, SCRUB_EDITS_WITHIN_SECONDS)

    async def _embed(self, source: PaperSource) -> None:
        database, vectors = PaperDatabase(source.index_file), PaperVectors(self._resources, source)
        deadline = time.monotonic() + _ROUND_SECONDS
        while source.index_file.exists() and time.monotonic() < deadline:
            if not vectors.is_behind(state := await asyncio.to_thread(database.state)):
                return
            async with self._embedding:
                await vectors.add_some(state)

    @contextlib.asynccontextmanager
    async def _minding_failures(self, source: PaperSource) -> AsyncIterator[None]:
        """Give Chroma or the embedder a rest after a failure. Words are still indexed meanwhile."""
        try:
            yield
        except RecallDown as error:
            log.warning("Papers are found by their words alone for now: %s", error)
            self._resting_until[source.name] = time.monotonic() + _AFTER_A_FAILURE_SECONDS
            await self.note_failure(source, error)
        else:
            self._failures.pop(source.name, None)

    async def note_failure(self, source: PaperSource, error: RecallDown) -> None:
        """Drop a collection that keeps failing, so that it is built again."""
        # An outside Chroma may only be out of reach.
        if isinstance(error, ChromaFailed) and self._resources.get(VectorIndex).is_embedded:
            self._failures[source.name] += 1
            if self._failures[source.name] > _FAILURES_BORNE:
                log.warning("A collection of papers kept failing, so it is built again")
                await PaperVectors(self._resources, source).drop()
                del self._failures[source.name]
