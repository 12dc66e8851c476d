"""Changing a mailbox: flags, and moving mail between folders. Nothing is ever deleted."""

from recado_features.mail.mailbox import Mailbox


def set_flag(box: Mailbox, uid: int, flag: str, on: bool) -> None:
    (box.client.add_flags if on else box.client.remove_flags)([uid], [flag])


def move(box: Mailbox, uids: list[int], folder: str) -> None:
    """Move mails from the folder that is open."""
    if box.client.has_capability("MOVE"):
        box.client.move(uids, folder)
        return
    box.client.copy(uids, folder)
    box.client.delete_messages(uids)
    if box.client.has_capability("UIDPLUS"):  # a plain EXPUNGE would take other mail with it
        box.client.uid_expunge(uids)
