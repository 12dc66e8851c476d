"""The memories that a request reaches. This is the only way to read them."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from recado_core.identity import people
from recado_core.identity.access import Asker
from recado_core.identity.households import Home
from recado_core.identity.ids import AudienceId, PersonId, is_group, is_household
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Origin
from recado_core.process import threads
from recado_core.process.resources import Resources
from recado_core.storage.collection import Scope
from recado_core.storage.store import Batch
from recado_memory import shelves
from recado_memory.embedder import Embedder
from recado_memory.errors import RecallDown
from recado_memory.memory import (
    ARCHIVED_AFTER_SECONDS,
    LONGEST_NOTE,
    Memory,
    MemoryHit,
    MemoryKind,
    Shelf,
)
from recado_memory.open_indexes import OpenIndex, OpenIndexes
from recado_memory.trimming import clip
from recado_memory.vectors.index import VectorIndex

log = logging.getLogger(__name__)

_LONGEST_QUERY = 1000
_NEARLY = 0.6
MEANING_SECONDS = 2.0  # for a hosted embedder, or Chroma as it wakes. Then a turn goes by words
_SEARCH_SECONDS = 20  # the same, for a search that someone asked for
_RANKED_IN_A_THREAD_FROM = 3000
_TOUCHED_EVERY_SECONDS = 7 * 86_400


def shelf_of(origin: Origin) -> Shelf:
    """Name where what is said at `origin` is kept."""
    private = origin.chat.private and not is_group(origin.audience)
    return Shelf(origin.account if private else origin.audience)


def new_memory(origin: Origin, kind: MemoryKind, text: str, **fields: Any) -> Memory:
    """Make a memory. Nothing is stored until `shelves.put`."""
    return Memory(shelf=shelf_of(origin), account=origin.account, kind=kind, text=text, **fields)


def shared_shelves(home: Home | None) -> list[Shelf]:
    return [Shelf(one) for one in (home.audience, home.household.group) if one] if home else []


@dataclass(frozen=True)
class Memories:
    resources: Resources
    audience: AudienceId
    shelves: tuple[Shelf, ...]
    # All that share one index with them, if there are more. Nothing is ever given from the others.
    indexed_with: tuple[Shelf, ...] = ()

    @classmethod
    def of_person(cls, resources: Resources, person: Person) -> Self:
        return cls(resources, person.audience, tuple(map(Shelf, sorted(person.accounts))))

    @classmethod
    def within_reach(cls, resources: Resources, origin: Origin, asker: Asker) -> Self:
        """Give all that may be recalled: this place's, the household's and its home group's."""
        is_private = shelf_of(origin) == str(origin.account)
        own = cls.of_person(resources, asker.person).shelves if is_private else (shelf_of(origin),)
        every = tuple(dict.fromkeys([*own, *shared_shelves(asker.home)]))
        return cls(resources, origin.audience, every)

    @classmethod
    def recallable(cls, scope: Scope) -> Self:
        return cls.within_reach(scope.resources, scope.origin, scope.asker)

    @classmethod
    def here(cls, scope: Scope) -> Self:
        """Give the memories that a request may change: this place's, and the household's."""
        every, home = cls.recallable(scope), scope.asker.home
        elsewhere = home.household.group if home and scope.origin.chat.private else None
        return every.only(shelf for shelf in every.shelves if shelf != str(elsewhere))

    @classmethod
    def own(cls, scope: Scope) -> Self:
        """Give only what was said in this place."""
        here = cls.here(scope)
        return here.only(shelf for shelf in here.shelves if not is_household(shelf))

    def only(self, some: Iterable[Shelf]) -> Self:
        return replace(self, shelves=tuple(some), indexed_with=self.indexed_with or self.shelves)

    @classmethod
    async def of_audience(cls, resources: Resources, audience: AudienceId) -> Self:
        if person := await people.get(resources.store, PersonId(audience)):
            return cls.of_person(resources, person)
        return cls(resources, audience, (Shelf(audience),))

    def _open(self) -> contextlib.AbstractAsyncContextManager[OpenIndex]:
        return self.resources.get(OpenIndexes).open(self.indexed_with or self.shelves)

    def _among_ours(self, memories: Iterable[Memory | None]) -> Iterator[Memory]:
        return (memory for memory in memories if memory and memory.shelf in self.shelves)

    async def is_empty(self) -> bool:
        """Say whether there is no memory, without building an index."""
        return not await shelves.size(self.resources.store, self.shelves)

    async def all(self) -> list[Memory]:
        """List the memories, oldest first."""
        async with self._open() as held:
            found = self._among_ours(held.index.memories)
            return await asyncio.to_thread(lambda: sorted(found, key=lambda m: (m.at, m.position)))

    async def save_index(self) -> None:
        await self.resources.get(OpenIndexes).save(self.shelves)

    async def notes(self) -> list[Memory]:
        """List all but the episodes, newest first."""
        async with self._open() as held:
            return self._notes(held)

    async def get(self, *ids: str) -> list[Memory]:
        store = self.resources.store
        found = [await shelves.get(store, shelf, ids) for shelf in self.shelves]
        return sorted(itertools.chain(*found), key=lambda memory: ids.index(memory.id))

    def _notes(self, held: OpenIndex) -> list[Memory]:
        notes = self._among_ours(held.index.memories[row] for row in held.index.names)
        return sorted(notes, key=lambda note: -note.at)

    async def search(self, query: str, limit: int, *, only_notes: bool = False) -> list[MemoryHit]:
        """An explicit search, which reaches the archive too."""
        nearest = await self._nearest(query, _SEARCH_SECONDS)
        async with self._open() as held:
            columns = held.index.columns
            among = columns["alive"] & ~(columns["episode"] & only_notes)
            if self.indexed_with not in ((), self.shelves):
                among &= [bool(one and one.shelf in self.shelves) for one in held.index.memories]
            return await self._rank(held, query, nearest, among, limit)

    async def recall(
        self, query: str, limit: int, thread: str, since: float
    ) -> tuple[list[Memory], list[Memory]]:
        """Give a turn all the notes, and what is related to `query`, best first.

        What was said in `thread` from `since` on is left out: the turn has it in its history.
        """
        nearest, _ = await asyncio.gather(self._nearest(query, MEANING_SECONDS), self.notes())
        async with self._open() as held:  # it was brought up to date while Chroma searched
            columns, notes = held.index.columns, self._notes(held)
            faded = columns["touched"] < time.time() - ARCHIVED_AFTER_SECONDS
            known = (columns["thread"] == held.index.threads.get(thread, -1)) & (
                columns["at"] >= since
            )
            among = columns["alive"] & ~(columns["episode"] & (faded | known))
            hits = await self._rank(held, query, nearest, among, 2 * limit)
            # One shared word makes a hit related, so it must also be nearly as good as the best.
            hits = [hit for hit in hits if hit.related]
            best = max((hit.score for hit in hits if hit.memory.is_episode), default=0)
            near = (
                hit.memory
                for hit in hits
                if hit.score >= _NEARLY * best or not hit.memory.is_episode
            )
            related = list(near)[:limit]
            await self._touch(held, related)
            return notes, related

    async def _rank(
        self, held: OpenIndex, query: str, nearest: dict[str, float], among: Any, limit: int
    ) -> list[MemoryHit]:
        from recado_memory.ranking import WEIGHTS, rank

        if not (query := clip(query.strip(), _LONGEST_QUERY)) or not among.any():
            return []
        unrelated_below = self.resources.get(Embedder).unrelated_below
        arguments = held.index, query, nearest, among, limit, WEIGHTS, unrelated_below
        if len(among) < _RANKED_IN_A_THREAD_FROM:
            return rank(*arguments)
        return await threads.for_recall(rank, *arguments)

    async def _nearest(self, query: str, seconds: float) -> dict[str, float]:
        """Ask Chroma for what is closest in meaning. If it cannot say in time, there is nothing."""
        embedder, index = self.resources.get(Embedder), self.resources.get(VectorIndex)
        indexed = [shelf for shelf in self.shelves if index.may_exist(shelf)]
        if not (embedder.ready and indexed and query.strip()):
            return {}
        cosines: dict[str, float] = {}
        try:
            async with asyncio.timeout(seconds):
                embedding = embedder.embed([clip(query.strip(), _LONGEST_QUERY)], self.audience)
                [vector], _ = await asyncio.gather(embedding, index.wake(indexed[0]))
                asked = (index.nearest(shelf, vector, embedder.name) for shelf in indexed)
                for found in await asyncio.gather(*asked):
                    cosines |= found
        except (RecallDown, TimeoutError) as error:
            log.warning("Searching by words alone: %s", str(error) or "the rest is slow")
        return cosines

    async def _touch(self, held: OpenIndex, recalled: Sequence[Memory]) -> None:
        """Being recalled keeps an episode from fading."""
        now, batch = time.time(), self.resources.store.batch()
        stale = [m for m in recalled if m.is_episode and now - m.touched > _TOUCHED_EVERY_SECONDS]
        if stale:
            for shelf, state in held.states.items():
                shelves.require_no_erasure(batch, shelf, state)
            shelves.put(batch, [memory.but(touched=now) for memory in stale])
            with contextlib.suppress(shelves.Erased):  # the next recall will do it
                await batch.commit()

    async def guard(self, batch: Batch) -> None:
        """Make `batch` fail with `shelves.Erased` if anything is deleted from now on."""
        for shelf, state in (await shelves.states(self.resources.store, self.shelves)).items():
            shelves.require_no_erasure(batch, shelf, state)

    async def edit(self, batch: Batch, memory_id: str, text: str) -> list[Memory]:
        """Reword a note. Returns it as it was, or nothing if there is no such note."""
        if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
            raise ValueError(f"A note has between 1 and {LONGEST_NOTE} characters.")
        await self.guard(batch)
        found = [memory for memory in await self.get(memory_id) if not memory.is_episode]
        changes = {"text": text, "untrusted": False, "at": time.time()}
        shelves.put(batch, [Memory(**note.model_dump() | changes) for note in found])
        return found

    async def delete(self, batch: Batch, memory_id: str) -> list[Memory]:
        """Delete a memory, and return what was deleted."""
        shelves.delete(batch, found := await self.get(memory_id))
        shelves.want_scrub(batch, self.shelves)
        return found

    async def matching(self, matches: Callable[[str], bool]) -> list[Memory]:
        """List the memories whose text matches, and the episodes that such notes were taken from."""
        everything = await self.all()
        found = await asyncio.to_thread(lambda: {m.key for m in everything if matches(m.wording)})
        sources = {memory.source for memory in everything if memory.key in found}
        return [memory for memory in everything if memory.key in found or memory.id in sources]
