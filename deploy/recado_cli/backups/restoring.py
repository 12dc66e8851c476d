"""Bringing a backup back."""

import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from recado_cli import inventory
from recado_cli.backups import aftermath, archive, keys, mending
from recado_cli.inventory import STAGING, top_folders
from recado_core.identity import people
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.settings.envfile import read_env_file, update_env_file
from recado_core.storage import formats
from recado_core.storage.declared import Backup
from recado_memory import shelves
from recado_memory.chroma import Chroma
from recado_memory.memory import Memory

# These say where the old machine kept things. The data is now wherever this one's settings say.
_OF_THE_OLD_MACHINE = ("HOME", "CACHE_DIR", "REDIS_URL", "CHROMA_URL", "MCP_CONFIG")
_MEMORIES_AT_ONCE = 1000


@contextlib.contextmanager
def unpacked(settings: Settings, path: Path) -> Iterator[Path]:
    """Verified, and on the same disk as the files that it will become."""
    _remove(staging := settings.files_dir / STAGING)
    staging.mkdir()
    try:
        archive.unpack(path, staging)
        yield staging
    finally:
        _remove(staging)


async def holds_data(resources: Resources) -> bool:
    """Starting Recado, or running the doctor, leaves some keys and folders but no data."""
    redis = resources.store.redis
    folders = (resources.settings.home / name for name in top_folders(Backup.ALWAYS))
    kept = (entry for folder in folders for entry in folder.glob("*") if entry.name != STAGING)
    return (
        any(entry.is_file() or any(entry.iterdir()) for entry in kept)
        or bool(await people.everyone(resources.store))
        or await anext(resources.get(Chroma).pages(), None) is not None
        or bool(await shelves.due(resources.store))
        # Or this is another program's Redis.
        or (await redis.dbsize() > 0 and not await redis.exists(formats.KEY))
    )


async def restore(resources: Resources, staging: Path) -> list[str]:
    """Replace all that is stored, and say what came back. Until it ends, nothing else will start."""
    made_at, revoked = archive.made_at(staging), await aftermath.revoked_accounts(resources)
    settings, store, chroma = resources.settings, resources.store, resources.get(Chroma)
    await store.redis.pipeline().flushdb().set(formats.KEY, formats.RESTORING).execute()
    async for page in chroma.pages():
        await chroma.delete([memory.key for memory in page])
    with (staging / "redis.jsonl").open("rb") as lines, keys.connect(settings) as client:
        version = keys.load(client, lines)
    with (staging / "memory.jsonl").open("rb") as lines:
        while page := [Memory.load(line) for line in itertools.islice(lines, _MEMORIES_AT_ONCE)]:
            await chroma.put(page)
            batch = store.batch()
            for shelf in {memory.shelf for memory in page}:  # some are newer than Redis's keys
                shelves.note_changed(batch, shelf, [m.id for m in page if m.shelf == shelf])
            await batch.commit()
    _restore_files(settings, staging)
    mending.drop_indexes(settings)
    os.sync()
    await formats.bring_up_to_date(store, settings, restored_from=int(version))
    batch = store.batch()
    said = await aftermath.settle(batch, resources, made_at, revoked)
    batch.add("SET", formats.KEY, formats.CURRENT)
    await batch.commit()
    return said


def _restore_files(settings: Settings, staging: Path) -> None:
    # A backup without secrets leaves this machine's own as they are.
    secret = inventory.folders(Backup.WITH_SECRETS)
    staying = {settings.home / name for name in secret if not (staging / name).exists()}
    for name in sorted({*top_folders(Backup.ALWAYS), *top_folders(Backup.WITH_SECRETS)}):
        if (folder := settings.home / name) in staying:
            continue
        folder.mkdir(exist_ok=True)  # it may be a mount point
        for old in folder.iterdir():
            if old != staging and old not in staying:
                _remove(old)
        for new in list((staging / name).glob("*")):
            shutil.move(new, folder / new.name)
    if (staging / "mcp.json").exists() and not settings.mcp_file.exists():
        shutil.move(staging / "mcp.json", settings.mcp_file)
    if (staging / "env.json").exists():
        saved, file = json.loads((staging / "env.json").read_bytes()), settings.home / ".env"
        decided = {f"RECADO_{name}" for name in _OF_THE_OLD_MACHINE}
        decided |= {name for name, value in read_env_file(file).items() if value}
        update_env_file(file, {name: saved[name] for name in saved if name not in decided})


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        return path.unlink(missing_ok=True)
    path.chmod(0o700)  # a workspace may hold read-only folders
    for entry in path.iterdir():
        _remove(entry)
    path.rmdir()
