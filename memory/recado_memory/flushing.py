"""Writing to Chroma: pending changes, and vectors that are missing or of another embedder."""

import base64
import contextlib
import itertools
import logging
from collections.abc import Callable, Sequence

from recado_core.identity import people
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.process.resources import Resources
from recado_core.storage.lease import Lease, LeaseLost
from recado_core.storage.store import Conflict
from recado_memory import index_files, shelves
from recado_memory.chroma import Chroma
from recado_memory.embedder import Embedder
from recado_memory.errors import MemoryDown
from recado_memory.memory import Memory, Shelf, key_of

log = logging.getLogger(__name__)

_AT_ONCE = 500
_REINDEXED_AT_ONCE = 100


def _writing(resources: Resources, shelf: Shelf) -> contextlib.AbstractAsyncContextManager[Lease]:
    return resources.leases.hold(f"memory:{shelf}", wait=True)


async def flush(resources: Resources, shelf: Shelf) -> None:
    """Raises `MemoryDown`, and then what was not flushed is still pending."""
    chroma, embedder = resources.get(Chroma), resources.get(Embedder)
    async with _writing(resources, shelf) as lease:
        while not lease.released:
            pending = (await shelves.states(resources.store, [shelf]))[shelf].pending
            entries, batch = dict(itertools.islice(pending.items(), _AT_ONCE)), lease.batch()
            if entries:
                kept = [Memory.load(e) for e in entries.values() if e != shelves.DELETED]
                kept = await _embedded_if_possible(resources, kept)
                await lease.check()
                await chroma.put(kept)
                gone = [i for i, entry in entries.items() if entry == shelves.DELETED]
                await chroma.delete([key_of(shelf, memory_id) for memory_id in gone])
                index_files.remove(resources.settings, [shelf] if gone else [])
                shelves.note_flushed(batch, shelf, entries)
                whole = all(memory.embedder == embedder.name for memory in kept)
                shelves.note_embedded(
                    batch, shelf, embedder.name if whole else "", only_if_new=whole
                )
            else:
                shelves.rest(batch, shelf)
            try:
                await (batch.commit() if entries else lease.release(batch))
            except LeaseLost:
                raise
            except Conflict:
                log.debug("%s changed while it was flushed", shelf)


async def reindex(
    resources: Resources, shelf: Shelf, progress: Callable[[int, int], None] = lambda *_: None
) -> None:
    """Give every memory a vector by the present embedder, which must be ready."""
    chroma, name = resources.get(Chroma), resources.get(Embedder).name
    while True:
        async with _writing(resources, shelf) as lease:
            if not (keys := await chroma.not_embedded_by(name, shelf)):
                shelves.note_embedded(batch := lease.batch(), shelf, name)
                return await lease.release(batch)
        for start in range(0, len(keys), _REINDEXED_AT_ONCE):
            progress(start, len(keys))
            async with _writing(resources, shelf) as lease:
                if found := await chroma.get(keys[start : start + _REINDEXED_AT_ONCE]):
                    found = await _embedded(resources, found)
                    await lease.check()
                    await chroma.put(found)
                    shelves.note_changed(batch := lease.batch(), shelf, [m.id for m in found])
                    await lease.release(batch)


async def _embedded_if_possible(resources: Resources, memories: list[Memory]) -> list[Memory]:
    """Without a vector a memory is still found by its words, and `reindex` adds one later."""
    try:
        return await _embedded(resources, memories) if resources.get(Embedder).ready else memories
    except MemoryDown as error:
        log.warning("Storing memories without vectors for now: %s", error)
        return memories


async def _embedded(resources: Resources, memories: Sequence[Memory]) -> list[Memory]:
    """They are all of one shelf."""
    embedder = resources.get(Embedder)
    if not (lacking := [memory for memory in memories if memory.embedder != embedder.name]):
        return list(memories)
    person = await people.by_account(resources.store, AccountId(lacking[0].shelf))
    payer = person.audience if person else AudienceId(lacking[0].shelf)
    vectors = await embedder.embed([memory.wording for memory in lacking], payer)
    vectors *= 127 / abs(vectors).max(axis=1, keepdims=True).clip(1e-9)
    made = {
        memory.id: memory.but(embedder=embedder.name, vector=base64.b64encode(row).decode())
        for memory, row in zip(lacking, vectors.round().astype("int8"), strict=True)
    }
    return [made.get(memory.id, memory) for memory in memories]
