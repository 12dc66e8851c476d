"""Delete files."""

import asyncio
import itertools
import os
import shutil
from pathlib import Path

from recado_core.identity import file_owners
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, ToolError, tool
from recado_tools.workspace.paths import Reach


def _target(ctx: ToolContext, path: str) -> tuple[Reach, Path]:
    """A link is deleted itself, not what it points to."""
    reach = Reach.of(ctx)
    real = reach.resolve_for_writing(path, follow=False)
    if not (ctx.settings.enable_delete or real.is_relative_to(reach.workspace)):
        raise ToolError("outside the workspace, deleting needs RECADO_ENABLE_DELETE=true.")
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
    going = [reach.show(one) for one in await asyncio.to_thread(_contents, reach, real)]
    bringers = await file_owners.bringers(ctx.store, ctx.origin.audience)
    if not all(file_owners.may_change(ctx.asker, ctx.origin, bringers.get(one)) for one in going):
        raise ToolError("in a group, only whoever brought a file, or an owner, can delete it.")
    listing = "\n".join(going)
    return Question(title=ctx.label("ask_delete", path=reach.show(real)), detail=listing)


@tool(
    Colour.RED,
    role=Role.MEMBER,
    changes_files=True,
    offer=Availability(switched_on=lambda settings: settings.enable_delete is not False),
    asking=Asking(plan=_plan),
)
async def delete_file(ctx: ToolContext, path: str) -> Done:
    """Delete a file or a folder."""
    reach, real = await asyncio.to_thread(_target, ctx, path)
    if real.is_dir() and not real.is_symlink():
        await asyncio.to_thread(shutil.rmtree, real)
    else:
        real.unlink()
    deleted = text("file_deleted", ctx.origin.language, name=reach.show(real))
    return Done(
        f"Deleted {reach.show(real)}.", Receipt(text=deleted, buttons=(undo.button(ctx.origin),))
    )
