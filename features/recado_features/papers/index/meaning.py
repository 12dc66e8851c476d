"""One source's vectors, in a collection of their own beside memory's. Every call may raise `RecallDown`."""

import asyncio
from typing import Any

from recado_core.process.resources import Resources
from recado_memory.embedder import Embedder
from recado_memory.memory import Shelf, key_of
from recado_memory.vectors.index import Stamp, VectorIndex

from .database import IndexState, PaperDatabase
from .passages import to_embed
from .sources import PaperSource

_AT_ONCE = 64
# Among thousands of bills that are nearly alike, a narrow search never reaches the one lease.
_BREADTH = 20_000


class PaperVectors:
    def __init__(self, resources: Resources, source: PaperSource) -> None:
        self._index, self._embedder = resources.get(VectorIndex), resources.get(Embedder)
        self._database, self._payer = PaperDatabase(source.index_file), source.audience
        self._shelf = Shelf(f"papers:{source.name}")

    def is_behind(self, state: IndexState) -> bool:
        """Say whether there is work to do. It does not wake Chroma."""
        if not self._embedder.enabled:
            return bool(state.embedder)
        return self._embedder.ready and (state.waiting > 0 or not self._is_current(state))

    def _is_current(self, state: IndexState) -> bool:
        seen = self._index.last_seen(self._shelf)
        is_lost = not self._index.may_exist(self._shelf) or (
            seen and seen.embedder != state.embedder
        )
        return state.embedder == self._embedder.name and not is_lost

    async def add_some(self, state: IndexState) -> None:
        """Embed the next few passages that wait."""
        if not self._embedder.enabled:
            return await self.drop()
        if not self._is_current(state):
            await self._begin_again()
        waiting = await asyncio.to_thread(self._database.waiting, _AT_ONCE)
        passages = await asyncio.to_thread(self._database.passages, waiting)
        texts = {one.vector: to_embed(paper, one.text) for paper, one in passages.values()}
        held = await self._index.digests(self._shelf, list(texts)) if texts else {}
        if missing := [vector for vector in texts if vector not in held]:
            vectors = await self._embedder.embed(
                [texts[one] for one in missing], self._payer, can_wait=True
            )
            await self._index.put(self._shelf, {one: one for one in missing}, vectors)
        await asyncio.to_thread(self._database.note_embedded, waiting)

    async def _begin_again(self) -> None:
        """Start on a new index or a new embedder, or after a loss. Vectors that still fit are kept."""
        stamp, size = await self._index.describe(self._shelf)
        if size and stamp.embedder == self._embedder.name:
            await self.scrub()
        else:
            await self._index.drop(self._shelf)
            await self._index.mark(self._shelf, Stamp(embedder=self._embedder.name))
        await asyncio.to_thread(self._database.embed_again, self._embedder.name)

    async def scrub(self) -> None:
        """Leave no trace of the vectors that no passage has any more."""
        if self._index.may_exist(self._shelf):
            stamp, _ = await self._index.describe(self._shelf)
            held = await self._index.digests(self._shelf, None)
            wanted = await asyncio.to_thread(self._database.vectors)
            await self._index.delete(self._shelf, [one for one in held if one not in wanted])
            await self._index.mark(self._shelf, stamp, rewrite=True)
            if not wanted <= held.keys():  # as after a rewrite that was cut off
                await asyncio.to_thread(self._database.embed_again, stamp.embedder)

    async def drop(self) -> None:
        if self._index.may_exist(self._shelf):
            await self._index.drop(self._shelf)
        await asyncio.to_thread(self._database.embed_again, "")

    async def nearest(self, vector: Any) -> dict[str, float]:
        """Give the cosines of the nearest vectors, by their ids."""
        if not self._index.may_exist(self._shelf):
            return {}
        cosines = await self._index.nearest(self._shelf, vector, self._embedder.name, _BREADTH)
        return {
            key.removeprefix(key_of(self._shelf, "")): cosine for key, cosine in cosines.items()
        }
