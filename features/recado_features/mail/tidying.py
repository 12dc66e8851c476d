"""Changing a mailbox: flags, and moving mail between folders. Nothing is ever deleted."""

import logging
from collections.abc import Sequence

from recado_features.accounts.access import Access
from recado_features.mail import Unarchive, Unmark
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import Mail, Mailbox
from recado_features.mail.opening import in_mailbox, one_mailbox
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError

log = logging.getLogger(__name__)

STATES = {
    "read": (r"\Seen", True),
    "unread": (r"\Seen", False),
    "flagged": (r"\Flagged", True),
    "unflagged": (r"\Flagged", False),
}


def mark(box: Mailbox, mails: Sequence[Mail], flag: str, on: bool) -> Unmark:
    """Set or clear a flag. Gives what takes that back."""
    changed = [one for one in mails if (flag.lower() in one.flags) != on]
    for folder in {one.folder for one in changed}:
        box.open(folder, to_change=True)
        uids = [one.uid for one in changed if one.folder == folder]
        (box.client.add_flags if on else box.client.remove_flags)(uids, [flag])
    return Unmark(ids=tuple(one.id for one in changed), flag=flag, on=not on)


async def mark_answered(ctx: ToolContext, mail_id: str) -> None:
    def flag(box: Mailbox) -> None:
        mark(box, [box.find(mail_id)], r"\Answered", True)

    try:
        await in_mailbox(await one_mailbox(ctx, [mail_id]), flag)
    except ToolError as error:  # the answer has gone, and that must not look like a failure
        log.info("A mail was not marked as answered: %s", error)


def archive(box: Mailbox, access: Access, mails: Sequence[Mail]) -> tuple[int, Unarchive]:
    """Move mails out of the inbox. Gives how many were there, and what takes that back."""
    box.open(INBOX, to_change=True)
    moved = {one.uid: one for one in mails if one.folder == INBOX}
    for one in mails:  # Gmail gave it from All Mail, and it has another number here
        if one.folder != INBOX and one.place == "inbox" and one.message_id:
            moved |= dict.fromkeys(box.search(["HEADER", "Message-ID", one.message_id]), one)
    if not moved:
        raise ToolError("none of that is in the inbox.")
    folder = box.folders.uses.get("all") or box.folders.made(box.client, "archive")
    _move(box, list(moved), folder)
    ids = tuple(one.message_id for one in moved.values() if one.message_id)
    return len(moved), Unarchive(connection=access.connection.id, folder=folder, message_ids=ids)


def unarchive(box: Mailbox, before: Unarchive) -> None:
    box.open(before.folder, to_change=True)
    uids = [uid for one in before.message_ids for uid in box.search(["HEADER", "Message-ID", one])]
    if not uids:
        raise ToolError("it has been moved since")
    if before.folder == box.folders.uses.get("all"):
        box.client.copy(uids, INBOX)
    else:
        _move(box, uids, INBOX)


def _move(box: Mailbox, uids: list[int], folder: str) -> None:
    """Move mails from the folder that is open."""
    if box.client.has_capability("MOVE"):
        box.client.move(uids, folder)
        return
    box.client.copy(uids, folder)
    box.client.delete_messages(uids)
    if box.client.has_capability("UIDPLUS"):  # a plain EXPUNGE would take other mail with it
        box.client.uid_expunge(uids)
