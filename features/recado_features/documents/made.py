"""Giving a person a file that Recado made. It is kept too, to be sent again or attached."""

import asyncio
import itertools
from pathlib import PurePath

from recado_core.storage.declared import WorkspaceFolder
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.workspace import saving


async def hand_over(ctx: ToolContext, folder: WorkspaceFolder, name: str, content: bytes) -> str:
    """Save a file and send it."""
    path = await keep(ctx, folder, name, content)
    await outgoing.send(ctx, name, content)
    return f"It was sent to the chat, and saved as {path}."


async def keep(ctx: ToolContext, folder: WorkspaceFolder, name: str, content: bytes) -> str:
    """Save a file, and give its path. No earlier file is replaced, so no one need be asked."""
    place, given = ctx.workspace / folder.name, PurePath(name)
    numbered = (f"{given.stem} ({number}){given.suffix}" for number in itertools.count(2))
    names = itertools.chain([name], numbered)
    free = await asyncio.to_thread(next, (one for one in names if not (place / one).exists()), "")
    await saving.save(ctx.resources, ctx.batch, ctx.origin, folder, free, lambda _: content)
    return f"{folder.name}/{free}"
