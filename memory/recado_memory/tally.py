"""Redis and Chroma check each other, by numbers that only a loss can upset.

- What Chroma holds, plus all that was ever erased, never falls. Redis keeps the highest seen.
- Whatever Chroma holds has passed through Redis, which counted it.
"""

import asyncio

from recado_core.oversight import damage
from recado_core.oversight.damage import Kind
from recado_core.process.resources import Resources
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Batch
from recado_memory import server, shelves
from recado_memory.chroma import Chroma

_KEY = "memory:tally"


class _Tally(Record):
    collection: str  # Chroma's id for it, which a new folder changes
    stored: int  # held or erased


async def check(resources: Resources) -> None:
    """Note any damage. Raises `MemoryDown`."""
    store = resources.store
    last = _Tally.load(stored) if (stored := await store.redis.get(_KEY)) else None
    # Redis hears of a change before Chroma does, so it is read on both sides.
    before = await shelves.totals(store)
    collection, held = await resources.get(Chroma).count()
    after = await shelves.totals(store)
    now = _Tally(collection=collection, stored=held + before.erased)
    if held > after.flushed + after.pending:
        seen = f"Chroma holds {held:,} memories, and Redis knows of {after.flushed:,} at most"
        await damage.note(store, Kind.RECORDS, seen)
    elif last and held + after.erased < last.stored:
        seen = f"Chroma holds {held:,} memories of at least {last.stored - after.erased:,}"
        await damage.note(store, Kind.MEMORY, seen)
    elif before.flushed and (last.collection != collection if last else not held + after.erased):
        await damage.note(store, Kind.MEMORY, "Chroma has started again from nothing")
    elif before.flushed and not before.pending and now != last:
        await store.redis.set(_KEY, now.dump())


async def check_files(resources: Resources) -> None:
    """Those of the embedded Chroma. It reads them all, running or not."""
    if not resources.settings.chroma_url and (
        flaw := await asyncio.to_thread(server.flaw, resources.settings.home)
    ):
        await damage.note(resources.store, Kind.MEMORY, flaw)


async def examine(resources: Resources) -> dict[Kind, str]:
    """For commands: every check, and all the damage that is noted. Raises `MemoryDown`."""
    await check_files(resources)
    if Kind.MEMORY not in await damage.noted(resources.store):
        await resources.get(Chroma).wait()
        await check(resources)
    return await damage.noted(resources.store)


async def start_again(batch: Batch, chroma: Chroma) -> None:
    """What Chroma holds now is right."""
    collection, held = await chroma.count()
    batch.add("SET", _KEY, _Tally(collection=collection, stored=held).dump())
    damage.clear(batch, Kind.MEMORY)


DATA = wordless("the tally of memories", _KEY, lasts="for ever", backup=Backup.NEVER)
