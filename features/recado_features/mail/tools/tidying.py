"""Archiving and marking. The person sees what was done, and can undo it."""

from typing import Annotated, Literal

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_features.accounts.access import Access, required
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import UNARCHIVE, UNMARK, Unarchive, Unmark, tidying
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import Mail, Mailbox, message_ids, owner_of
from recado_features.mail.opening import in_mailbox
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, ToolError, tool

_Ids = Annotated[list[str], Field(min_length=1, max_length=50)]
_STATES = {
    "read": (r"\Seen", True),
    "unread": (r"\Seen", False),
    "flagged": (r"\Flagged", True),
    "unflagged": (r"\Flagged", False),
}


async def _one_mailbox(ctx: ToolContext, ids: list[str]) -> Access:
    accesses = await required(ctx, ConnectionKind.MAIL)
    first, *others = (owner_of(accesses, one) for one in ids)
    if any(other is not first for other in others):
        raise ToolError("make one call for each mailbox.")
    return first


def _receipt(ctx: ToolContext, key: str, count: int) -> Receipt:
    button = undo.button(ctx.origin)
    return Receipt(text=text(key, ctx.origin.language, count=count), buttons=(button,))


@tool(Colour.GREEN, role=Role.MEMBER, family="mail")
async def archive_mail(ctx: ToolContext, ids: _Ids) -> Done:
    """Move mail out of the inbox."""
    access = await _one_mailbox(ctx, ids)

    def archive(box: Mailbox) -> tuple[str, list[Mail]]:
        found = [box.find(one) for one in dict.fromkeys(ids)]  # all, before any is moved
        box.open(INBOX, to_change=True)
        moved = {uid: one for uid, one in found if one.folder == INBOX}
        for _, one in found:  # Gmail gave it from All Mail, and it has another number here
            if one.folder == box.folders.uses.get("all"):
                for own in message_ids(one.header("message-id"))[:1]:
                    moved |= dict.fromkeys(box.search(["HEADER", "Message-ID", own]), one)
        if not moved:
            raise ToolError("none of that is in the inbox.")
        uses = box.folders.uses
        is_gmail = "all" in uses and "archive" not in uses
        folder = uses["all"] if is_gmail else box.folders.made(box.client, "archive")
        tidying.move(box, list(moved), folder)
        return folder, list(moved.values())

    folder, moved = await in_mailbox(access, archive)
    own = tuple(i for one in moved for i in message_ids(one.header("message-id"))[:1])
    before = Unarchive(connection=access.connection.id, folder=folder, message_ids=own)
    if own:
        undo.remember(
            ctx.batch, ctx.origin, UNARCHIVE, before, ctx.label("mail_unarchive", count=len(own))
        )
    return Done(
        f"Archived {len(moved)}. Their ids have changed.",
        _receipt(ctx, "mail_archived", len(moved)),
    )


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="mail")
async def mark_mail(
    ctx: ToolContext, ids: _Ids, state: Literal["read", "unread", "flagged", "unflagged"]
) -> Done | str:
    """Mark mail. Reading it here marks nothing."""
    flag, on = _STATES[state]

    def mark(box: Mailbox) -> tuple[str, ...]:
        changed = [m.id for m in [box.find(i)[1] for i in ids] if (flag.lower() in m.flags) != on]
        for one in changed:
            tidying.set_flag(box, box.find(one, to_change=True)[0], flag, on)
        return tuple(changed)

    if not (changed := await in_mailbox(await _one_mailbox(ctx, ids), mark)):
        return "It was so already."
    before = Unmark(ids=changed, flag=flag, on=not on)
    undo.remember(
        ctx.batch, ctx.origin, UNMARK, before, ctx.label("mail_unmark", count=len(changed))
    )
    return Done(
        f"Marked {len(changed)} as {state}.", _receipt(ctx, f"mail_marked_{state}", len(changed))
    )
