"""Reading a file or a folder, and storing what is new in it."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from pathlib import Path

from recado_core.identity.ids import AccountId
from recado_memory import shelves
from recado_memory.importing import chats, documents
from recado_memory.importing.entries import Bad, ImportedEntry, NotImportable
from recado_memory.memories import Memories
from recado_memory.memory import Memory, Shelf

_AT_ONCE = 200
_EXPORTS = ("conversations.json", "result.json")


def read(path: Path, zone: tzinfo, name: str) -> tuple[list[ImportedEntry], list[Bad]]:
    """Read a file to import. Raises `NotImportable`, before anything is stored."""
    try:
        found = list(_read(path, zone, name))
    except OSError as error:
        raise NotImportable(error.strerror or str(error)) from None
    entries = [e for e in found if isinstance(e, ImportedEntry) and (e.text.strip() or e.answer)]
    return entries, [bad for bad in found if isinstance(bad, Bad)]


def _read(path: Path, zone: tzinfo, name: str) -> Iterator[ImportedEntry | Bad]:
    path = next((path / export for export in _EXPORTS if (path / export).is_file()), path)
    path.stat()
    if path.is_dir() or path.suffix.lower() in documents.SUFFIXES:
        return documents.read(path)
    return chats.read(path, zone, name)


async def store(memories: Memories, account: AccountId, entries: Sequence[ImportedEntry]) -> int:
    """Store imported entries.

    Returns how many were new. If it is interrupted, running it again does the rest.
    """
    known = {memory.id for memory in await memories.all()}
    shelf = Shelf(account)
    assert shelf in memories.shelves
    new = [
        memory
        for memory in _as_memories(entries, shelf, account)
        if memory.id not in known and memory.imported_id not in known  # as in our own export
    ]
    for start in range(0, len(new), _AT_ONCE):
        batch = memories.resources.store.batch()
        shelves.put(batch, new[start : start + _AT_ONCE])
        await batch.commit()
    return len(new)


def _as_memories(
    entries: Sequence[ImportedEntry], shelf: Shelf, account: AccountId
) -> Iterator[Memory]:
    now, seen = time.time(), Counter[str]()
    for position, entry in enumerate(entries):
        # Ids repeat from file to file, so the content is part of what makes two entries the same.
        at = entry.at and round(entry.at, 3)
        place = [entry.thread] if entry.dated_by_file else [entry.id, at]
        content = json.dumps([*place, entry.speaker, entry.text])
        if not entry.id:  # then nothing tells a second "ok" from the first but its place
            seen[content] += 1
            content += str(seen[content])
        elif seen[content]:
            continue
        else:
            seen[content] = 1
        yield Memory(
            id=hashlib.sha256(content.encode()).hexdigest()[:20],
            shelf=shelf,
            account=account,
            kind=entry.kind,
            text=entry.text,
            speaker=entry.speaker,
            answer=entry.answer,
            topic=entry.topic,
            thread=f"import:{entry.thread}",
            position=position,
            imported_id=entry.id,
            untrusted=entry.untrusted,
            at=now if entry.at is None else entry.at,
        )
