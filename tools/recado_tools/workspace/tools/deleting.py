"""Delete files. Off unless RECADO_ENABLE_DELETE is set."""

import asyncio
import itertools
import os
import shutil
from pathlib import Path

from recado_core.identity.people import Role
from recado_core.oversight.approvals import Question
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, ToolError, tool
from recado_tools.workspace.paths import Reach


def _target(ctx: ToolContext, path: str) -> tuple[Reach, Path]:
    """A link is deleted itself, not what it points to."""
    reach = Reach.of(ctx)
    real = reach.resolve_for_writing(path, follow=False)
    if not os.path.lexists(real):
        raise ToolError(f"{path} does not exist.")
    if any(kept.is_relative_to(real) for kept in (reach.workspace, *reach.extra, *reach.hidden)):
        raise ToolError(f"{path} is, or holds, a folder that must stay.")
    return reach, real


def _contents(reach: Reach, real: Path) -> list[Path]:
    inside = [] if real.is_symlink() else list(itertools.islice(real.rglob("*"), 100_000))
    if not all(reach.may_write(path, follow=False) for path in inside):
        raise ToolError(f"{reach.show(real)} holds something that is protected.")
    return [real, *inside]


async def _plan(ctx: ToolContext, path: str) -> Question:
    reach, real = await asyncio.to_thread(_target, ctx, path)
    listing = "\n".join(map(reach.show, await asyncio.to_thread(_contents, reach, real)))
    return Question(title=ctx.label("ask_delete", path=reach.show(real)), detail=listing)


@tool(
    Colour.RED,
    role=Role.MEMBER,
    changes_files=True,
    plan=_plan,
    switched_on=lambda settings: settings.enable_delete,
)
async def delete_file(ctx: ToolContext, path: str) -> str:
    """Delete a file or a folder."""
    reach, real = await asyncio.to_thread(_target, ctx, path)
    if real.is_dir() and not real.is_symlink():
        await asyncio.to_thread(shutil.rmtree, real)
    else:
        real.unlink()
    return f"Deleted {reach.show(real)}."
