"""Removing the files that people sent, once they are old."""

import asyncio
import contextlib
import os
import time
from pathlib import Path

from recado_core import belongings
from recado_core.ids import AudienceId
from recado_core.lease import LeaseTaken
from recado_tools.snapshots.guarding import workspace_lease
from recado_workers import hooks
from recado_workers.services import Services

_DAY = 86_400


@hooks.standing_task
async def prune_downloads(services: Services) -> None:
    await asyncio.sleep(600)
    await prune(services)


async def prune(services: Services) -> None:
    settings = services.settings
    await asyncio.to_thread(_remove_older, settings.files_dir / "partial", _DAY)  # left by a crash
    for workspace in list((settings.files_dir / "workspaces").glob("*")):
        audience = AudienceId(workspace.name)
        with contextlib.suppress(LeaseTaken):  # next time, then
            async with services.leases.hold(workspace_lease(audience)) as lease:
                if days := settings.download_days:
                    await asyncio.to_thread(_remove_older, workspace / "received", days * _DAY)
                batch = lease.batch()
                for path in await belongings.bringers(services.store, audience):
                    if not os.path.lexists(workspace / path):
                        belongings.drop(batch, audience, path)
                await lease.release(batch)


def _remove_older(folder: Path, seconds: float) -> None:
    if folder.is_symlink():
        return
    for file in folder.glob("*"):
        with contextlib.suppress(FileNotFoundError):  # another worker did it
            if not file.is_dir() and file.lstat().st_mtime < time.time() - seconds:
                file.unlink()
