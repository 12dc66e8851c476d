"""Write and edit files."""

import asyncio
import difflib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from recado_core.identity import file_owners
from recado_core.oversight.approvals import Question
from recado_core.oversight.standing import Permission
from recado_core.people import Role
from recado_core.storage import atomic
from recado_core.transcript import Provenance
from recado_tools.context import ToolContext
from recado_tools.tool import Asking, Colour, ToolError, tool
from recado_tools.workspace import saving, textfiles
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.textfiles import TextFile


@dataclass(frozen=True)
class _Change:
    real: Path
    shown: str
    before: TextFile | None
    after: str


async def _current(ctx: ToolContext, path: str, becomes: str | None = None) -> _Change:
    """The file as it is, provided that the model has seen it so."""
    reach = Reach.of(ctx)
    real = await asyncio.to_thread(reach.resolve_for_writing, path)
    before = None
    if real.exists():
        content = await asyncio.to_thread(textfiles.read_bytes, real)
        if (before := textfiles.decode(content)) is None:
            raise ToolError(f"{path} is not a text file.")
        if not before.whole:
            raise ToolError(f"{path} has bytes that are not text, which a change would destroy.")
        seen = ctx.provenance.files_read.get(str(real))
        # A write that already happened, before a crash, is no surprise.
        if seen != textfiles.checksum(content) and before.text != becomes:
            reason = "has changed since you read it" if seen else "already exists"
            raise ToolError(f"{path} {reason}. Read it first.")
    return _Change(real, reach.show(real), before, becomes or "")


async def _edited(ctx: ToolContext, path: str, old: str, new: str) -> _Change:
    file = await _current(ctx, path)
    if file.before is None:
        raise ToolError(f"{path} does not exist.")
    if not old or (count := file.before.text.count(old)) == 0:
        raise ToolError(f"`old` is not in {path}. Copy it exactly.")
    if count > 1:
        raise ToolError(f"`old` occurs {count} times in {path}. Include more of its surroundings.")
    return _Change(file.real, file.shown, file.before, file.before.text.replace(old, new))


def _question(ctx: ToolContext, change: _Change) -> Question:
    inside = change.real.is_relative_to(ctx.workspace.resolve())
    asked = partial(
        Question, can_allow=True, permission=Permission(kind="workspace") if inside else None
    )
    if change.before is None:
        title = ctx.label("ask_create_file", path=change.shown)
        return asked(title=title, detail=change.after.removesuffix("\n"))
    diff = difflib.unified_diff(
        change.before.text.split("\n"), change.after.split("\n"), lineterm=""
    )
    title = ctx.label("ask_change_file", path=change.shown)
    return asked(title=title, detail="\n".join(list(diff)[2:]), syntax="diff")


async def _apply(ctx: ToolContext, change: _Change) -> str:
    content = (change.before or TextFile()).encode(change.after)
    if change.real.is_relative_to(ctx.workspace.resolve()):
        grows = len(content) - (change.real.stat().st_size if change.before else 0)
        await saving.require_room(ctx.resources, ctx.origin, grows)
        if change.before is None and not ctx.origin.chat.private:
            file_owners.note(ctx.batch, ctx.origin.audience, change.shown, ctx.origin.account)
    await asyncio.to_thread(atomic.write, change.real, content)
    ctx.learned |= Provenance(files_read={str(change.real): textfiles.checksum(content)})
    return f"Wrote {change.shown} ({len(content)} bytes)."


async def _plan_write(ctx: ToolContext, path: str, content: str) -> Question:
    return await asyncio.to_thread(_question, ctx, await _current(ctx, path, content))


async def _plan_edit(ctx: ToolContext, path: str, old: str, new: str) -> Question:
    return await asyncio.to_thread(_question, ctx, await _edited(ctx, path, old, new))


@tool(
    Colour.YELLOW,
    safe_to_repeat=True,
    role=Role.MEMBER,
    changes_files=True,
    asking=Asking(plan=_plan_write),
)
async def write_file(ctx: ToolContext, path: str, content: str) -> str:
    """Create a text file, or replace one that you have read."""
    return await _apply(ctx, await _current(ctx, path, content))


@tool(Colour.YELLOW, role=Role.MEMBER, changes_files=True, asking=Asking(plan=_plan_edit))
async def edit_file(ctx: ToolContext, path: str, old: str, new: str) -> str:
    """Replace the one occurrence of `old` in a file that you have read."""
    return await _apply(ctx, await _edited(ctx, path, old, new))
