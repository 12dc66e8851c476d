"""Bringing Chroma into line with the record. A new memory, a loss and a scrub are all this."""

import hashlib
import logging
import math
import time
from collections import Counter
from collections.abc import Callable

from recado_core.identity import people
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.process.resources import Resources
from recado_memory import shelves, witness
from recado_memory.embedder import Embedder
from recado_memory.errors import ChromaFailed
from recado_memory.memory import Memory, Shelf
from recado_memory.shelves import ShelfState
from recado_memory.vectors.index import UNFINISHED, Stamp, VectorIndex

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
_AT_ONCE = 200
_FAILURES_BORNE = 2  # in a row. After one more, a collection is taken to be damaged


class Indexer:
    def __init__(self, resources: Resources) -> None:
        self._resources, self._store = resources, resources.store
        self._index, self._embedder = resources.get(VectorIndex), resources.get(Embedder)
        self._failures: Counter[Shelf] = Counter()

    async def close(self) -> None:
        """Do nothing: it holds only counts."""

    async def behind(self) -> list[Shelf]:
        """List the shelves whose collections may need work. It does not wake Chroma."""
        epoch, states = await witness.epoch(self._store), await shelves.every_state(self._store)
        return [shelf for shelf, state in states.items() if self._is_behind(shelf, state, epoch)]

    def _is_behind(self, shelf: Shelf, state: ShelfState, epoch: float) -> bool:
        seen, wanted = self._index.last_seen(shelf), self._stamp_for(state, epoch)
        if self._embedder.ready:
            return seen != wanted
        if not self._embedder.enabled:
            return self._index.may_exist(shelf) and seen != Stamp()
        return self._index.may_exist(shelf) and (seen.scrubs if seen else 0) != state.scrubs

    def _stamp_for(self, state: ShelfState, epoch: float) -> Stamp:
        name = self._embedder.name
        return Stamp(embedder=name, epoch=epoch, version=state.version, scrubs=state.scrubs)

    async def catch_up(
        self, shelf: Shelf, seconds: float = math.inf, progress: Progress = lambda *_: None
    ) -> None:
        """Update one collection, for about `seconds` at most. Raises `RecallDown`."""
        async with self._resources.leases.hold(f"memory-index:{shelf}", wait=True):
            if not self._embedder.enabled:
                return await self._index.drop(shelf)
            if self._failures[shelf] > _FAILURES_BORNE:
                await self._index.drop(shelf)
                log.warning("A collection in Chroma kept failing, so it is built again")
            try:
                await self._update(shelf, time.monotonic() + seconds, progress)
            except ChromaFailed:
                if self._index.is_embedded:  # an outside one may only be out of reach
                    self._failures[shelf] += 1
                raise
            self._failures.pop(shelf, None)

    async def _update(self, shelf: Shelf, deadline: float, progress: Progress) -> None:
        state = (await shelves.states(self._store, [shelf]))[shelf]
        wanted = self._stamp_for(state, await witness.epoch(self._store))
        stamp, size = await self._index.describe(shelf)
        if stamp == wanted and size == await shelves.size(self._store, [shelf]):
            return
        if size and stamp.embedder != wanted.embedder:
            await self._index.drop(shelf)
            stamp, size = Stamp(), 0
        changed = None
        if stamp.epoch == wanted.epoch and UNFINISHED < stamp.version < wanted.version:
            changed = await shelves.changed_since(self._store, shelf, stamp.version)
        recorded, held = (
            await self._digests(shelf, changed),
            await self._index.digests(shelf, changed),
        )
        stale = [memory_id for memory_id in held if recorded.get(memory_id) != held[memory_id]]
        await self._index.delete(shelf, stale)
        is_scrubbed = (stamp.epoch, stamp.scrubs) == (wanted.epoch, wanted.scrubs)
        if changed is None or not is_scrubbed:
            rewrite = not is_scrubbed and stamp != Stamp()
            await self._index.mark(shelf, wanted.but(version=UNFINISHED), rewrite=rewrite)
        missing = [
            memory_id for memory_id in recorded if held.get(memory_id) != recorded[memory_id]
        ]
        for start in range(0, len(missing), _AT_ONCE):
            if not self._embedder.ready or time.monotonic() > deadline:
                return
            progress(start, len(missing))
            await self._add(shelf, missing[start : start + _AT_ONCE])
        await self._index.mark(shelf, wanted)

    async def _digests(self, shelf: Shelf, ids: list[str] | None) -> dict[str, str]:
        if ids is not None:
            return _digests_of(await shelves.get(self._store, shelf, ids))
        digests: dict[str, str] = {}
        async for page in shelves.pages(self._store, shelf):
            digests |= _digests_of(page)
        return digests

    async def _add(self, shelf: Shelf, ids: list[str]) -> None:
        if memories := await shelves.get(self._store, shelf, ids):
            person = await people.by_account(self._store, AccountId(shelf))
            payer = person.audience if person else AudienceId(shelf)
            vectors = await self._embedder.embed([memory.wording for memory in memories], payer)
            await self._index.put(shelf, _digests_of(memories), vectors)


def _digests_of(memories: list[Memory]) -> dict[str, str]:
    return {
        memory.id: hashlib.sha256(f"{memory.id} {memory.wording}".encode()).hexdigest()[:12]
        for memory in memories
    }
