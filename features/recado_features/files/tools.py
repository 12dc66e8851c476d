"""Renaming a file, and sharing one with the household."""

import contextlib
from pathlib import Path

from pydantic import Field

from recado_core.identity.quota import OverQuota
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.storage.records import Text
from recado_core.text.catalogue import text
from recado_features.files import belongings, sharing
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, Tool, ToolError, tool
from recado_tools.workspace import foreign_files
from recado_tools.workspace.paths import HOUSEHOLD, Reach


@tool(Colour.GREEN, role=Role.MEMBER)
async def rename_file(ctx: ToolContext, path: str, name: str) -> Done:
    """Give a file in the workspace another name."""
    reach, language = Reach.of(ctx), ctx.origin.language
    shown = reach.show(reach.resolve(path, follow=False))
    if (file := next((one for one in await belongings.of(ctx) if one.path == shown), None)) is None:
        raise ToolError(f"{path} is no file of theirs in the workspace.")
    try:
        name = await belongings.rename(ctx, ctx.lease, file, name)
    except belongings.BadName as error:
        raise ToolError(str(error)) from None
    renamed = text("files_renamed", language, old=file.name, new=name)
    return Done(
        f"It is now {Path(shown).with_name(name)}.",
        Receipt(text=renamed, buttons=(undo.button(ctx.origin),)),
    )


class SharedPaper(Errand):
    """They ask to share a file, photo or document with their household, or to keep it for all."""

    file: Text = Field(description="its name or kind as they give it")


async def _assess(ctx: ToolContext, one: Tool, path: str) -> Tool:
    """Only a file that came with the message can be meant beyond doubt. Any other is shown first."""
    reach = Reach.of(ctx)
    if ctx.has_read_others and ctx.sent_files == (reach.show(reach.resolve(path)),):
        with contextlib.suppress(Unread):  # then it asks
            if await ctx.dictation.errands(SharedPaper, {}):
                return one.as_dictated()
    return one.outward()


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="files", assess=_assess)
async def share_file(ctx: ToolContext, path: str) -> Done:
    """Give the household a copy of a file. Its people then find it in the folder `household`."""
    if ctx.asker.home is None:
        raise ToolError("they have no household here, so files are private. /household starts one.")
    reach = Reach.of(ctx)
    if not (real := reach.resolve(path)).is_file():
        raise ToolError(f"{path} does not exist.")
    is_foreign = reach.is_foreign(real) or foreign_files.holds(ctx, reach, real)
    try:
        shared = await sharing.share(ctx, ctx.asker.home.audience, real, is_foreign=is_foreign)
    except OverQuota as full:
        raise ToolError(str(full)) from None
    said = text("files_shared", ctx.origin.language, name=Path(shared).name)
    return Done(
        f"It is {HOUSEHOLD}/{shared}.", Receipt(text=said, buttons=(undo.button(ctx.origin),))
    )
