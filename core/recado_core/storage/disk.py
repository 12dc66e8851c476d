"""Stopping short of a full disk, while Redis can still write."""

import asyncio
import logging
import shutil

from recado_core.settings import Settings
from recado_core.text.catalogue import Phrase

log = logging.getLogger(__name__)

_RESERVE_MB = 10  # above this Redis can still take messages in, to wait there


def free_mb(settings: Settings) -> int:
    """The files folder may be a disk of its own."""
    folders = (settings.home, settings.files_dir)
    nearest = (next(p for p in (folder, *folder.parents) if p.exists()) for folder in folders)
    return min(shutil.disk_usage(folder).free for folder in nearest) // 2**20


def is_low(settings: Settings) -> bool:
    """Then no turn begins, and no file is fetched."""
    return free_mb(settings) < settings.min_free_mb


def problem(settings: Settings) -> str | None:
    if (free := free_mb(settings)) >= (least := max(settings.min_free_mb, 1)):
        return None
    return Phrase("cause_disk", value=free, other=least)


async def wait_for_room(settings: Settings) -> None:
    await _wait_for(settings, settings.min_free_mb)


async def wait_for_reserve(settings: Settings) -> None:
    """Wait until a message can be stored. Meanwhile it waits on its app."""
    await _wait_for(settings, min(settings.min_free_mb, _RESERVE_MB))


async def _wait_for(settings: Settings, least: int) -> None:
    if free_mb(settings) < least:
        log.error("The disk is full: %s", problem(settings))
        while free_mb(settings) < least:
            await asyncio.sleep(1)
        log.info("The disk has room again")
