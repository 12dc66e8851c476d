"""Making a backup, while Recado runs or not."""

import asyncio
import contextlib
import json
import os
import shutil
import sqlite3
import stat
from collections.abc import Callable
from pathlib import Path

from recado_cli import inventory
from recado_cli.backups import archive, keys, withdrawals
from recado_cli.backups.contents import Contents
from recado_cli.inventory import top_folders
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.settings.envfile import read_env_file
from recado_core.storage.declared import Backup


async def save(
    resources: Resources,
    path: Path,
    *,
    secrets: bool,
    exact: bool = False,
    before_placing: Callable[[Contents], None] = lambda _: None,
) -> Contents:
    """Write an archive. `before_placing` may raise, to leave an earlier one as it is.

    An `exact` one is for `restoring.put_back`: it has every key, and no settings.
    """
    settings, saved = resources.settings, Contents()
    await withdrawals.mark(resources.store)
    with archive.writing(path, settings.min_free_mb * 2**20) as writer:
        with writer.file("redis.jsonl") as file, keys.connect(settings) as client:
            lines = keys.dump(client, secrets=secrets, every_key=exact)
            for line in await asyncio.to_thread(list, lines):
                saved.count_key(line)
                file.write(line)
        kinds = [Backup.ALWAYS, Backup.WITH_SECRETS] if secrets else [Backup.ALWAYS]
        left_out = await asyncio.to_thread(inventory.not_worth_saving, settings)
        for kind in set(Backup).difference(kinds):
            left_out |= {(settings.home / name).resolve() for name in inventory.folders(kind)}
        for name in sorted({name for kind in kinds for name in top_folders(kind)}):
            await asyncio.to_thread(_save_folder, writer, settings.home, name, left_out, saved)
        if secrets and not exact:
            _save_settings(writer, settings)
        before_placing(saved)
    return saved


def _save_settings(writer: archive.Writer, settings: Settings) -> None:
    here, at_home = (read_env_file(file) for file in settings.env_files)
    with writer.file("env.json") as file:
        file.write(json.dumps({k: v for k, v in [*at_home.items(), *here.items()] if v}).encode())
    if settings.mcp_file.exists():
        with writer.file("mcp.json") as file:
            file.write(settings.mcp_file.read_bytes())


def _save_folder(
    writer: archive.Writer, home: Path, top: str, left_out: set[Path], saved: Contents
) -> None:
    """Archive a folder by descriptors, so that a command that swaps a folder for a link leads it
    nowhere.
    """
    if not (root := (home / top).resolve()).is_dir():
        return

    def miss(error: OSError, name: str = "") -> None:
        if not isinstance(error, FileNotFoundError):  # that one was deleted meanwhile
            saved.missed.append(f"{name or error.filename}: {error.strerror}")

    for folder, folders, files, descriptor in os.fwalk(root, onerror=miss):
        within = Path(top, Path(folder).relative_to(root))
        folders[:] = [name for name in folders if Path(folder, name) not in left_out]
        files = [name for name in files if Path(folder, name) not in left_out]
        writer.folder(str(within), os.fstat(descriptor))
        for name in (*folders, *files):
            try:
                status = os.lstat(name, dir_fd=descriptor)
                if stat.S_ISLNK(status.st_mode):
                    writer.link(str(within / name), os.readlink(name, dir_fd=descriptor))
                elif within == Path("files/matrix") and name.endswith((".db", ".db-journal")):
                    if name.endswith(".db"):
                        _save_database(writer, str(within / name), Path(folder, name))
                        saved.files += 1
                elif stat.S_ISREG(status.st_mode):
                    _save_file(writer, within / name, descriptor)
                    saved.files += 1
            except (FileNotFoundError, PermissionError) as error:
                miss(error, str(within / name))


def _save_file(writer: archive.Writer, name: Path, folder: int) -> None:
    opened = os.open(name.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    with os.fdopen(opened, "rb") as file, writer.file(str(name), os.fstat(opened)) as copy:
        shutil.copyfileobj(file, copy)


def _save_database(writer: archive.Writer, name: str, path: Path) -> None:
    """The gateway may be writing to it."""
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as live, writer.file(name) as copy:
        if path.stat().st_size:
            copy.write(live.serialize())
