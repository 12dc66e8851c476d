"""Renaming a file."""

from pathlib import Path

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_features.files import belongings
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, ToolError, tool
from recado_tools.workspace.paths import Reach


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
