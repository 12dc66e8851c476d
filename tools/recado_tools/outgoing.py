"""Copies of files on their way to a chat or a model. No tool can reach them, or swap them."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Iterable
from pathlib import Path

from recado_core.mailbox.messages import File, Origin
from recado_core.settings import Settings
from recado_core.storage import atomic
from recado_core.storage.declared import Backup, Because, Data, Every
from recado_memory.memories import shelf_of
from recado_tools.context import ToolContext

_KEPT_SECONDS = {"outgoing": 7 * 86_400, "images": 2 * 86_400}


async def send(ctx: ToolContext, name: str, content: bytes) -> None:
    """Give the person a file. It goes once, with the turn's next message."""
    key = f"{ctx.call}-{len(ctx.files)}"
    ctx.files += (await keep_file(ctx.settings, ctx.origin, key, name, content),)


def _prefix(owner: str) -> str:
    """How the names of a group's copies, or an account's, begin."""
    return hashlib.sha256(owner.encode()).hexdigest()[:12] + "-"


async def _keep(settings: Settings, origin: Origin, folder: str, key: str, content: bytes) -> str:
    path = f"{folder}/{_prefix(shelf_of(origin))}{key}"
    await asyncio.to_thread(atomic.write, settings.files_dir / path, content)
    return path


async def keep_file(
    settings: Settings, origin: Origin, key: str, name: str, content: bytes
) -> File:
    return File(name=name, path=await _keep(settings, origin, "outgoing", key, content))


async def keep_image(settings: Settings, origin: Origin, key: str, jpeg: bytes) -> str:
    """Keep a picture, and return its path for `ChatMessage.images`."""
    return await _keep(settings, origin, "images", f"{key}.jpg", jpeg)


def copies_of(settings: Settings, owners: Iterable[str]) -> list[Path]:
    """List the copies of these groups and accounts."""
    patterns = (f"{folder}/{_prefix(owner)}*" for folder in _KEPT_SECONDS for owner in owners)
    return [copy for pattern in patterns for copy in settings.files_dir.glob(pattern)]


def prune(files_dir: Path) -> None:
    for folder, seconds in _KEPT_SECONDS.items():
        for copy in (files_dir / folder).glob("*"):
            with contextlib.suppress(FileNotFoundError):  # another worker prunes too
                if copy.stat().st_mtime < time.time() - seconds:
                    copy.unlink()


_OF_A_MESSAGE = Because("Each belongs to a message, is kept by account, and lasts a week at most.")


DATA = Data(
    name="files on their way",
    folders=tuple(f"files/{name}" for name in _KEPT_SECONDS),
    forget=Because("They are erased with the files that they are copies of."),
    link=_OF_A_MESSAGE,
    unlink=_OF_A_MESSAGE,
    export=_OF_A_MESSAGE,
    retention=Every(3600, lambda own: asyncio.to_thread(prune, own.settings.files_dir)),
    backup=Backup.ALWAYS,
)
