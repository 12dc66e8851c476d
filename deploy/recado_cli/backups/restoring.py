"""Bringing a backup back."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from recado_cli import inventory, migrations
from recado_cli.backups import aftermath, archive, keys, withdrawals
from recado_cli.folders import remove
from recado_cli.inventory import STAGING, top_folders
from recado_core.identity import people
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.settings.envfile import read_env_file, update_env_file
from recado_core.storage import backups, formats
from recado_core.storage.declared import Backup
from recado_memory import from_chroma, shelves, witness

# These say where the old machine kept things. The data is now wherever this one's settings say.
_OF_THE_OLD_MACHINE = ("HOME", "CACHE_DIR", "REDIS_URL", "CHROMA_URL", "MCP_CONFIG")


@contextlib.contextmanager
def unpacked(settings: Settings, path: Path) -> Iterator[Path]:
    """Verified, and on the same disk as the files that it will become."""
    remove(staging := settings.files_dir / STAGING)
    staging.mkdir()
    try:
        archive.unpack(path, staging)
        yield staging
    finally:
        remove(staging)


async def holds_data(resources: Resources) -> bool:
    """Starting Recado, or running the doctor, leaves some keys and folders but no data."""
    redis = resources.store.redis
    folders = (resources.settings.home / name for name in top_folders(Backup.ALWAYS))
    kept = (entry for folder in folders for entry in folder.glob("*") if entry.name != STAGING)
    return (
        any(entry.is_file() or any(entry.iterdir()) for entry in kept)
        or bool(await people.everyone(resources.store))
        or bool(await shelves.every_state(resources.store))
        # Or this is another program's Redis.
        or (await redis.dbsize() > 0 and not await redis.exists(formats.KEY))
    )


async def restore(resources: Resources, staging: Path) -> list[str]:
    """Replace all that is stored, and say what came back. Until it ends, nothing else will start."""
    made_at, replaced = archive.made_at(staging), await withdrawals.read(resources)
    settings, store = resources.settings, resources.store
    version = await _replace(resources, staging, {inventory.REPLACED: replaced.dump()})
    await migrations.bring_up_to_date(store, settings, restored_from=int(version))
    batch = store.batch()
    said = await aftermath.settle(batch, resources, made_at, replaced.revoked)
    await batch.commit()
    if await withdrawals.repeat(resources, replaced):
        said.append("Access that was withdrawn since stays withdrawn.")
    else:
        said.append("If you withdrew any access since, check it: nothing here shows what changed.")
    witness.start_again(batch := store.batch())
    batch.add("DEL", inventory.REPLACED)
    batch.add("SET", formats.KEY, formats.CURRENT)
    await batch.commit()
    return said


async def put_back(resources: Resources, staging: Path) -> None:
    """Return to a snapshot since which nothing has run, so that no work need be held back."""
    await resources.store.redis.set(formats.KEY, await _replace(resources, staging, {}))


async def _replace(resources: Resources, staging: Path, kept: dict[str, str]) -> str:
    """Replace the keys and the files, and add `kept`. Returns the format, for the caller to set."""
    settings, store = resources.settings, resources.store
    await store.redis.pipeline().flushdb().mset(kept | {formats.KEY: formats.RESTORING}).execute()
    with (staging / "redis.jsonl").open("rb") as lines, keys.connect(settings) as client:
        version = keys.load(client, lines)
    if (staging / archive.OLD_MEMORIES).exists():
        with (staging / archive.OLD_MEMORIES).open("rb") as lines:
            await from_chroma.take_in(store, lines)
    _restore_files(settings, staging)
    os.sync()
    return version


def set_aside(settings: Settings, folder: Path) -> None:
    """Move a store's damaged files among the backups, so that it starts again with nothing."""
    if folder.exists():
        shutil.move(folder, to := backups.new_path(settings, backups.DAMAGED, f"-{folder.name}"))
        os.utime(to)  # its days are counted from now
        print(f"The damaged files are now in {to}")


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
                remove(old)
        for new in list((staging / name).glob("*")):
            shutil.move(new, folder / new.name)
    if (staging / "mcp.json").exists() and not settings.mcp_file.exists():
        shutil.move(staging / "mcp.json", settings.mcp_file)
    if (staging / "env.json").exists():
        saved, file = json.loads((staging / "env.json").read_bytes()), settings.home / ".env"
        decided = {f"RECADO_{name}" for name in _OF_THE_OLD_MACHINE}
        decided |= {name for name, value in read_env_file(file).items() if value}
        update_env_file(file, {name: saved[name] for name in saved if name not in decided})
