"""Bringing back memory alone, while Recado runs or not. Nothing that is still there is lost."""

import json
import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from recado_cli.backups import archive, keys
from recado_core.oversight import damage
from recado_core.oversight.damage import Kind
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage import backups
from recado_memory import index_files, server, shelves, tally
from recado_memory.chroma import Chroma, Failing
from recado_memory.errors import MemoryDown
from recado_memory.memory import Memory, Shelf, key_of

log = logging.getLogger(__name__)

_START_SECONDS = 20  # a Chroma that has not started by then is taken to be damaged


async def mend(resources: Resources, staging: Path | None) -> int:
    """Returns how many memories came back. With no backup, what is left becomes all there is."""
    settings, store, chroma = resources.settings, resources.store, resources.get(Chroma)
    chroma.despite_damage = True
    left = await _what_is_left(resources, chroma)
    anew = not settings.chroma_url and Kind.MEMORY in await damage.noted(store)
    if anew:
        set_aside(settings, server.folder(settings.home))
        await chroma.wait()
    saved = _memories_in(staging) if staging else {}
    since = archive.made_at(staging) if staging else 0
    by_shelf: dict[Shelf, list[Memory]] = defaultdict(list)
    for memory in (saved | left).values():
        by_shelf[memory.shelf].append(memory)
    restored = 0
    for shelf in {*by_shelf, *await shelves.versions(store)}:
        async with resources.leases.hold(f"memory:{shelf}", wait=True) as lease:
            erased = await shelves.erased_since(store, since)
            back = [m for m in by_shelf[shelf] if m.key not in left and m.key not in erased]
            await chroma.put(back + [m for m in by_shelf[shelf] if anew and m.key in left])
            shelves.note_replaced(batch := lease.batch(), shelf, len(by_shelf[shelf]))
            await lease.release(batch)
            restored += len(back)
    drop_indexes(settings)
    await tally.start_again(batch := store.batch(), chroma)
    await batch.commit()
    return restored


async def _what_is_left(resources: Resources, chroma: Chroma) -> dict[str, Memory]:
    left: dict[str, Memory] = {}
    await tally.check_files(resources)
    damaged = Kind.MEMORY in await damage.noted(resources.store)
    try:
        try:
            await chroma.wait(_START_SECONDS / 4 if damaged else _START_SECONDS)
        except Failing as error:
            if resources.settings.chroma_url:
                raise
            await damage.note(resources.store, Kind.MEMORY, str(error))
            server.drop_vectors(resources.settings.home)
            await chroma.wait(_START_SECONDS)
        async for page in chroma.pages():
            left |= {memory.key: memory for memory in page}
    except MemoryDown as error:
        if resources.settings.chroma_url:
            raise
        log.warning("Only %d memories could be read from the old files: %s", len(left), error)
        await damage.note(resources.store, Kind.MEMORY, str(error))
    return left


def _memories_in(staging: Path) -> dict[str, Memory]:
    """With the changes that had not yet reached Chroma."""
    with (staging / "memory.jsonl").open("rb") as lines:
        found = {memory.key: memory for memory in map(Memory.load, lines)}
    with (staging / "redis.jsonl").open("rb") as lines:
        for shelf, entries in _pending(lines):
            for memory_id, entry in entries.items():
                found.pop(key := key_of(shelf, memory_id), None)
                if entry != shelves.DELETED:
                    found[key] = Memory.load(entry)
    return found


def _pending(lines: Iterable[bytes]) -> Iterable[tuple[Shelf, dict[str, str]]]:
    for key in map(json.loads, lines):
        if key["key"].startswith(shelves.PENDING):
            yield Shelf(key["key"].removeprefix(shelves.PENDING)), keys.as_dict(key)


def set_aside(settings: Settings, folder: Path) -> None:
    """Whoever runs that store then starts it again, with nothing."""
    if folder.exists():
        shutil.move(folder, to := backups.new_path(settings, backups.DAMAGED, f"-{folder.name}"))
        os.utime(to)  # its days are counted from now
        print(f"The damaged files are now in {to}")


def drop_indexes(settings: Settings) -> None:
    if (folder := settings.home / index_files.FOLDER).exists():
        shutil.rmtree(folder)
