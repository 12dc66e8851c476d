"""Copies of files on their way to a chat or a model. No tool can reach them, or swap them."""

import asyncio
import contextlib
import time
from pathlib import Path

from recado_core.mailbox.messages import File
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data, Every
from recado_tools.context import ToolContext
from recado_tools.workspace import textfiles

_KEPT_SECONDS = {"outgoing": 7 * 86_400, "images": 2 * 86_400}


async def send(ctx: ToolContext, name: str, content: bytes) -> None:
    """Give the person a file. It goes once, with the turn's next message."""
    ctx.files += (await keep_file(ctx.settings, f"{ctx.call}-{len(ctx.files)}", name, content),)


async def keep_file(settings: Settings, key: str, name: str, content: bytes) -> File:
    path = f"outgoing/{key}"
    await asyncio.to_thread(textfiles.write_bytes, settings.files_dir / path, content)
    return File(name=name, path=path)


async def keep_image(settings: Settings, key: str, jpeg: bytes) -> str:
    """Returns the path for `ChatMessage.images`."""
    path = f"images/{key}.jpg"
    await asyncio.to_thread(textfiles.write_bytes, settings.files_dir / path, jpeg)
    return path


def prune(files_dir: Path) -> None:
    for folder, seconds in _KEPT_SECONDS.items():
        for copy in (files_dir / folder).glob("*"):
            with contextlib.suppress(FileNotFoundError):  # another worker prunes too
                if copy.stat().st_mtime < time.time() - seconds:
                    copy.unlink()


_OF_A_MESSAGE = Because("Each belongs to a message, goes with it, and lasts a week at most.")
DATA = Data(
    name="files on their way",
    folders=tuple(f"files/{name}" for name in _KEPT_SECONDS),
    forget=_OF_A_MESSAGE,
    link=_OF_A_MESSAGE,
    unlink=_OF_A_MESSAGE,
    export=_OF_A_MESSAGE,
    retention=Every(3600, lambda own: asyncio.to_thread(prune, own.settings.files_dir)),
    backup=Backup.ALWAYS,
)
