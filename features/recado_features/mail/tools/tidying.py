"""Archiving, marking and keeping attachments. The person sees what was done."""

import asyncio
import itertools
import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from recado_core.mailbox import downloads
from recado_core.mailbox.downloads import RECEIVED
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.text.catalogue import cause_of, text
from recado_features.accounts import strangers
from recado_features.mail import UNARCHIVE, UNMARK, tidying
from recado_features.mail.opening import attached, in_mailbox, one_mailbox
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, ToolError, tool
from recado_tools.workspace import saving

_Ids = Annotated[list[str], Field(min_length=1, max_length=200)]


def _receipt(ctx: ToolContext, key: str, count: int) -> Receipt:
    button = undo.button(ctx.origin)
    return Receipt(text=text(key, ctx.origin.language, count=count), buttons=(button,))


@tool(Colour.GREEN, role=Role.MEMBER, family="mail")
async def archive_mail(ctx: ToolContext, ids: _Ids) -> Done:
    """Move mail out of the inbox."""
    access = await one_mailbox(ctx, ids)
    count, before = await in_mailbox(
        access, lambda box: tidying.archive(box, access, box.find_all(ids))
    )
    if before.message_ids:
        summary = ctx.label("mail_unarchive", count=len(before.message_ids))
        undo.remember(ctx.batch, ctx.origin, UNARCHIVE, before, summary)
    return Done(f"Archived {count}. Their ids have changed.", _receipt(ctx, "mail_archived", count))


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="mail")
async def mark_mail(
    ctx: ToolContext, ids: _Ids, state: Literal["read", "unread", "flagged", "unflagged"]
) -> Done | str:
    """Mark mail. Reading it here marks nothing."""
    before = await in_mailbox(
        await one_mailbox(ctx, ids),
        lambda box: tidying.mark(box, box.find_all(ids), *tidying.STATES[state]),
    )
    if not (count := len(before.ids)):
        return "It was so already."
    undo.remember(ctx.batch, ctx.origin, UNMARK, before, ctx.label("mail_unmark", count=count))
    return Done(f"Marked {count} as {state}.", _receipt(ctx, f"mail_marked_{state}", count))


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="mail")
async def keep_attachment(ctx: ToolContext, id: str, name: str) -> Done:
    """Save an attachment among the person's files."""
    content, folder = await attached(ctx, id, name), ctx.workspace / RECEIVED.name
    free = await asyncio.to_thread(_free_name, folder, downloads.safe_name(name), content)
    try:
        await saving.save(ctx.resources, ctx.batch, ctx.origin, RECEIVED, free, lambda _: content)
    except OSError as error:
        raise ToolError(f"it was not saved: {cause_of(error)}.") from None
    kept = text("mail_attachment_kept", ctx.origin.language, name=strangers.shown(free, 120))
    return Done(f"Saved as {RECEIVED.name}/{free}.", Receipt(text=kept))


def _free_name(folder: Path, name: str, content: bytes) -> str:
    """Choose a name that no other file has. The same file is kept only once."""
    numbered = (Path(name).with_stem(f"{Path(name).stem}-{n}").name for n in itertools.count(2))
    return next(
        free
        for free in itertools.chain([name], numbered)
        if not os.path.lexists(file := folder / free)
        or (file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content)
    )
