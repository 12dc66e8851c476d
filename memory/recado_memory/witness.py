"""Noticing that Redis has lost records. A file outside it holds a count that only rises."""

import time
from pathlib import Path

from recado_core.oversight import damage
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.store import Batch, Store
from recado_memory import shelves

_EPOCH = "memory:epoch"  # when the record was last replaced on purpose
_FOLDER = "witness"


def _folder(settings: Settings) -> Path:
    return settings.home / _FOLDER


async def epoch(store: Store) -> float:
    return float(await store.redis.get(_EPOCH) or 0)


def start_again(batch: Batch) -> None:
    """Declare that what Redis holds now is right, as after a restore."""
    batch.add("SET", _EPOCH, time.time())
    damage.clear(batch)


async def check(store: Store, settings: Settings) -> str | None:
    """Note a loss if Redis has seen fewer changes than before. Returns any damage that is noted."""
    # The count is an empty file's name, so that no crash or second worker can spoil it.
    marks = {file: _read(file) for file in _folder(settings).glob("*_*")}
    since, states = await epoch(store), await shelves.every_state(store)
    now = (since, sum(state.version for state in states.values()))
    if (highest := max(marks.values(), default=(0, 0))) > now:
        await damage.note(store, f"Redis has {now[1]:,} changes to memory, and had {highest[1]:,}")
    elif highest < now:
        _folder(settings).mkdir(0o700, exist_ok=True)
        (_folder(settings) / f"{now[0]}_{now[1]}").touch()
        for file in marks:
            file.unlink(missing_ok=True)
    return await damage.noted(store)


def _read(file: Path) -> tuple[float, int]:
    since, _, count = file.name.partition("_")
    return float(since), int(count)


DATA = wordless(
    "the count of changes to memory",
    _EPOCH,
    folders=(_FOLDER,),
    lasts="for ever",
    backup=Backup.NEVER,
)
