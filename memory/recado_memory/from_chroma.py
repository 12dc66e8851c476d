"""The migration to format 3. Until then Chroma held the memories, and Redis only recent changes."""

import asyncio
import itertools
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from recado_core.errors import SetupError
from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store
from recado_memory import index_files, shelves, words
from recado_memory.memory import LONGEST_NOTE, Memory, MemoryKind, Shelf
from recado_memory.vectors.index import FOLDER

_COLLECTION = "recado"
_PENDING = "memory:pending:"  # and a shelf: id -> a newer Memory than Chroma's, or "" if deleted
_IN_CHROMA = "memory:versions"  # it exists while Chroma holds memories that Redis lacks
_OLD_KEYS = ("memory:due", "memory:embedded", "memory:erased", "memory:tally")
_OLD_FILES = ("data", "lock", "port", "used", "resting", "chroma.log")
_SETTING_OF_TOPIC = {"name": "called", "timezone": "timezone", "language": "language"}
_AT_ONCE = 1000


class ChromaUnreadable(SetupError):
    def __init__(self, settings: Settings, reason: str) -> None:
        mend = "Start the Chroma at RECADO_CHROMA_URL. If its data is lost, run"
        super().__init__(
            f"The memories could not be moved out of Chroma ({reason}). Nothing was lost by this. "
            f"{mend if settings.chroma_url else 'Run'} `recado restore --force` to go back to a "
            "backup, or `recado restore --accept-loss` to go on without them."
        )


async def migrate(resources: Resources, batch: Batch) -> None:
    """Move every memory into the record. After a crash, each step can be taken again."""
    store, settings = resources.store, resources.settings
    if await store.redis.exists(_IN_CHROMA):
        try:
            pages = await asyncio.to_thread(list, _read_chroma(settings))
        except Exception as error:
            raise ChromaUnreadable(settings, f"{type(error).__name__}: {error}"[:200]) from error
        await take_in(store, itertools.chain(*pages))
    await asyncio.to_thread(_remove_the_old, settings)
    async for key in store.redis.scan_iter(f"{_PENDING}*", count=2000):
        await _shelve(store, Shelf(key.removeprefix(_PENDING)))
    batch.add("DEL", *_OLD_KEYS)
    batch.add("HDEL", "damage", "memory")


async def take_in(store: Store, stored: Iterable[str | bytes]) -> None:
    """Add what Chroma or an old backup held to the pending changes, which are newer and so stay."""
    batch = store.batch()
    for entry in stored:
        fields = json.loads(entry)
        batch.add("HSETNX", _PENDING + fields["shelf"], fields["id"], Memory(**fields).dump())
        if batch.writes >= _AT_ONCE:
            await batch.commit()
            batch = store.batch()
    batch.add("DEL", _IN_CHROMA)
    await batch.commit()


def old_folder(settings: Settings) -> Path:
    return settings.home / FOLDER / "data"


def _client(settings: Settings) -> Any:
    from recado_memory.vectors.collection import client_at

    return client_at(settings.chroma_url or str(old_folder(settings)))


def _read_chroma(settings: Settings) -> Iterator[list[str]]:
    with _client(settings) as client:
        collection = client.get_collection(_COLLECTION, embedding_function=None)
        ids = collection.get(include=[])["ids"]
        for start in range(0, len(ids), _AT_ONCE):
            page = collection.get(ids[start : start + _AT_ONCE], include=["documents", "metadatas"])
            pairs = zip(page["documents"], page["metadatas"], strict=True)
            yield [
                json.dumps({**fields, "text": text or "", "vector": ""}) for text, fields in pairs
            ]


def _remove_the_old(settings: Settings) -> None:
    """Remove the copies that /forget would no longer reach."""
    if settings.chroma_url:
        try:
            with _client(settings) as client:
                if any(collection.name == _COLLECTION for collection in client.list_collections()):
                    client.delete_collection(_COLLECTION)
        except ValueError as error:  # its client's word for no connection
            raise SetupError(
                f"RECADO_CHROMA_URL: start that Chroma for the upgrade ({error})"
            ) from None
    old = (settings.home / FOLDER / name for name in _OLD_FILES)
    for path in (*old, settings.home / index_files.FOLDER):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)


async def _shelve(store: Store, shelf: Shelf) -> None:
    pending = await store.redis.hgetall(_PENDING + shelf)
    memories = {key: Memory.load(entry) for key, entry in pending.items() if entry}
    person = await people.by_account(store, AccountId(shelf))
    kept = [
        _as_now(memory, memories.get(memory.source))
        for memory in memories.values()
        if not _repeats_a_setting(memory, person)
    ]
    for start in range(0, len(kept), _AT_ONCE):
        shelves.put(batch := store.batch(), kept[start : start + _AT_ONCE])
        await batch.commit()
    await store.redis.delete(_PENDING + shelf)


def _repeats_a_setting(memory: Memory, person: people.Person | None) -> bool:
    """The first release kept a name, a zone and a language as notes too."""
    setting = _SETTING_OF_TOPIC.get(memory.topic) if memory.kind is MemoryKind.PROFILE else None
    return bool(setting and person and getattr(person, setting))


def _is_from_a_turn(memory: Memory) -> bool:
    return memory.is_episode and memory.id.startswith("t") and not memory.imported_id


def _as_now(memory: Memory, source: Memory | None) -> Memory:
    if memory.is_episode:
        return memory.but(is_from_a_turn=_is_from_a_turn(memory))
    # The first release marked a note for what was in view. Their own message stands in for it.
    if memory.untrusted and not memory.offered and source and _is_from_a_turn(source):
        noted, said = words.content_words(memory.text), words.words(source.text)
        is_about_it = sum(words.is_among(word, said) for word in noted) * 2 >= len(noted)
        if is_about_it and source.account == memory.account:
            return memory.but(text=source.text[:LONGEST_NOTE], untrusted=False)
    return memory
