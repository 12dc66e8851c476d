"""Showing a person a note: its receipt, or the card on which it waits for their Keep."""

from collections.abc import Sequence
from typing import Literal

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.mailbox.receipts import Receipt
from recado_core.mailbox.taps import Tap
from recado_core.oversight import approvals
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten, visible
from recado_memory import shelves
from recado_memory.memory import Memory

_AT_A_TIME = 3


class MemoryTap(Tap, kind="memory"):
    action: Literal["from", "show", "keep", "drop", "delete", "share"]
    memory: str  # its id, or for "from" the place in the list
    place: Literal["card", "listed"] = "card"  # where the button is


def receipt(note: str, replaced: Sequence[Memory], language: str, whose: str = "") -> Receipt:
    """Show a new note beside what it replaces. The old words are not remembered with it.

    `whose` is the key of a text that says who can ask for it.
    """
    lines = [text("memory_replaced" if replaced else "memory_noted", language, note=note)]
    lines += [text(whose, language)] if whose else []
    was = "\n".join(text("memory_was", language, note=old.text) for old in replaced)
    return Receipt(text="\n".join(lines), aside=was)


def share_button(note: Memory, language: str) -> Button:
    """It names the note, since other receipts may stand in its message."""
    words = label("memory_share", language, note=shorten(visible(note.text), 24))
    return MemoryTap(action="share", memory=note.id).button(words)


def offer(
    batch: Batch,
    origin: Origin,
    note: Memory,
    key: str = "memory_keep_this",
    *,
    shared: bool = False,
) -> None:
    """The card shows the whole note, since Keep makes all of it theirs."""
    buttons = [
        MemoryTap(action="keep", memory=note.id).button(label("memory_keep", origin.language)),
        MemoryTap(action="drop", memory=note.id).button(label("memory_remove", origin.language)),
    ]
    rows = [buttons]
    if shared:  # in the home group, a note that is kept is the household's
        others = buttons if origin.chat.private else buttons[1:]
        rows = [[share_button(note, origin.language)], others]
    outbox.reply(batch, origin, text(key, origin.language, note=visible(note.text)), buttons=rows)
    approvals.note_other_question(batch, origin.conversation)


def offer_old_ones(batch: Batch, origin: Origin, every: Sequence[Memory]) -> None:
    """Offer the notes that no one has been asked about, such as another program's. Each once."""
    waiting = [
        note
        for note in every
        if note.untrusted
        and not note.offered
        and not note.imported_id
        and note.account == origin.account
    ]
    for note in waiting[:_AT_A_TIME]:
        offer(batch, origin.but(message_id=None), note, "memory_keep_old")
        shelves.put(batch, [note.but(offered=True)])
