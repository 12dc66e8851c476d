"""Workspaces and their snapshots as stored data."""

import asyncio
import contextlib
import os
import time
from functools import partial
from pathlib import Path

from recado_core.identity import file_owners, people
from recado_core.identity.file_owners import workspace_lease
from recado_core.identity.ids import AudienceId, PersonId
from recado_core.mailbox.downloads import RECEIVED
from recado_core.oversight import undo
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.declared import (
    Backup,
    Because,
    Data,
    Every,
    Exporting,
    Moving,
    Rows,
    wordless,
)
from recado_core.storage.lease import LeaseTaken
from recado_core.storage.records import storable
from recado_tools.workspace import erasing, moving
from recado_tools.workspace.snapshots.copies import Copies
from recado_tools.workspace.snapshots.guarding import KIND

_DAY = 86_400


async def _move(move: Moving) -> None:
    here, there = move.settings.workspace(move.source), move.settings.workspace(move.target)
    known = await file_owners.bringers(move.store, move.source)
    person = await people.get(move.store, PersonId(move.source))
    assert person is not None
    bringers = {path: known.get(path, person.accounts[0]) for path in moving.listing(here)}
    going = [path for path, account in bringers.items() if account in move.accounts]
    for path, copy in moving.copy_over(going, here, there).items():
        file_owners.drop(move.batch, move.source, path)
        file_owners.note(move.batch, move.target, copy, bringers[path])
    move.batch.afterwards.append(partial(moving.remove, going, here))


async def _export(event: Exporting) -> Rows:
    """Export the files' names. Each can be asked for in the chat."""
    return [
        {"path": storable(path)}
        for path in sorted(moving.listing(event.settings.workspace(event.audience)))
    ]


async def prune_downloads(resources: Resources) -> None:
    settings = resources.settings
    await asyncio.to_thread(_remove_older, settings.files_dir / "partial", _DAY)  # left by a crash
    for workspace in list((settings.files_dir / "workspaces").glob("*")):
        audience = AudienceId(workspace.name)
        with contextlib.suppress(LeaseTaken):  # next time, then
            async with resources.leases.hold(workspace_lease(audience)) as lease:
                if days := settings.download_days:
                    await asyncio.to_thread(_remove_older, workspace / RECEIVED.name, days * _DAY)
                batch = lease.batch()
                may_come_back = await undo.changes(resources.store, audience)
                for path in await file_owners.bringers(resources.store, audience):
                    if not (may_come_back or os.path.lexists(workspace / path)):
                        file_owners.drop(batch, audience, path)
                await lease.release(batch)


def _remove_older(folder: Path, seconds: float) -> None:
    if folder.is_symlink():
        return
    for file in folder.glob("*"):
        with contextlib.suppress(FileNotFoundError):  # another worker did it
            if not file.is_dir() and file.lstat().st_mtime < time.time() - seconds:
                file.unlink()


async def prune_snapshots(resources: Resources) -> None:
    for folder in list((resources.settings.files_dir / "snapshots").glob("*")):
        audience = AudienceId(folder.name)
        with contextlib.suppress(LeaseTaken):  # next time, then
            async with resources.leases.hold(workspace_lease(audience)):
                live = {
                    c.id for c in await undo.changes(resources.store, audience) if c.kind == KIND
                }
                await asyncio.to_thread(Copies(resources.settings, audience).prune, live)


def _spare_copies(settings: Settings) -> list[Path]:
    folders = (settings.files_dir / "snapshots").glob("*")
    return [
        copy for folder in folders for copy in Copies(settings, AudienceId(folder.name)).spare()
    ]


_OF_FILES = Because("They are earlier states of the workspace, and go with the list of changes.")
DATA = [
    Data(
        name="files",
        keys=("belongings:*",),
        folders=("files/workspaces",),
        forget=erasing.forget,
        link=_move,
        unlink=_move,
        export=_export,
        retention=Every(600, prune_downloads, at_start=False),
        backup=Backup.ALWAYS,
    ),
    Data(
        name="snapshots",
        folders=("files/snapshots",),
        forget=_OF_FILES,
        link=_OF_FILES,
        unlink=_OF_FILES,
        export=_OF_FILES,
        retention=Every(600, prune_snapshots, at_start=False),
        backup=Backup.ALWAYS,
        not_worth_saving=_spare_copies,
    ),
    wordless(
        "unfinished downloads",
        folders=("files/partial",),
        lasts="a day at most",
        backup=Backup.NEVER,
    ),
]
