"""Stopping short of a full disk, while Redis can still write."""

import asyncio
import logging
import shutil

from recado_core.settings import Settings

log = logging.getLogger(__name__)


def free_mb(settings: Settings) -> int:
    """The files folder may be a disk of its own."""
    folders = (settings.home, settings.files_dir)
    nearest = (next(p for p in (folder, *folder.parents) if p.exists()) for folder in folders)
    return min(shutil.disk_usage(folder).free for folder in nearest) // 2**20


def problem(settings: Settings) -> str | None:
    if (free := free_mb(settings)) >= settings.min_free_mb:
        return None
    return (
        f"only {free} MB are free, so messages wait on their apps until {settings.min_free_mb} are"
    )


async def wait_for_room(settings: Settings) -> None:
    if found := problem(settings):
        log.error("The disk is full: %s", found)
        while problem(settings):
            await asyncio.sleep(1)
        log.info("The disk has room again")
