"""Beginning a turn, and bringing back one that was parked."""

from collections.abc import Sequence

from recado_core.identity.access import Asker, asker_of
from recado_core.identity.ids import TurnId, new_id
from recado_core.mailbox import activity, inbox
from recado_core.mailbox.inbox import Item, Said
from recado_core.mailbox.messages import Origin
from recado_core.storage.store import Batch
from recado_core.transcript import Mark, Provenance
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal, prompt
from recado_workers.turns.input import entries_for, hear
from recado_workers.turns.journal import Began, Heard, Turn


async def begin(locked: LockedConversation, items: Sequence[Item]) -> Turn | None:
    """Move the inbox's first messages into a new journal. None while they wait for a file."""
    assert isinstance(items[0], Said)
    origin, batch = items[0].origin, locked.lease.batch()
    if (heard := await hear(locked, batch, origin, items)) is None:
        return None
    turn = await start(locked, batch, origin, heard, sent_at=items[0].sent_at or origin.at)
    await batch.commit()
    return turn


async def start(
    locked: LockedConversation,
    batch: Batch,
    origin: Origin,
    heard: Heard,
    *,
    without: TurnId | None = None,
    sent_at: float | None = None,
) -> Turn:
    """`without` is a failed turn that `batch` takes out of the history."""
    began = Began(
        id=TurnId(new_id("t")), conversation=locked.conversation, origin=origin, sent_at=sent_at
    )
    # Without access there is no prompt to build: the loop ends the turn before any model call.
    if asker := await asker_of(locked.store, locked.settings, origin):
        began, heard = await _prompted(locked, began, heard, asker, without)
    turn = journal.start(batch, began)
    journal.write(batch, turn, *entries_for(heard, turn))
    activity.save(batch, turn.as_open())
    return turn


async def _prompted(
    locked: LockedConversation, began: Began, heard: Heard, asker: Asker, without: TurnId | None
) -> tuple[Began, Heard]:
    prefix, provenance = await prompt.prefix(locked, began.origin, asker, without)
    briefing, briefed = await prompt.briefing(
        locked, began.origin, asker, heard.words, began.sent_at
    )
    if len(prefix) > 1 or not began.origin.chat.private:  # what was said here is private data too
        provenance |= Provenance(marks=frozenset([Mark.PRIVATE]))
    heard = heard.but(briefing=briefing + heard.briefing, provenance=heard.provenance | briefed)
    return began.but(prefix=tuple(prefix), provenance=provenance), heard


async def resume(locked: LockedConversation, parked: TurnId) -> None:
    batch = locked.lease.batch()
    inbox.consume(batch, locked.conversation)
    if turn := await journal.load(locked.store, parked):  # it may have ended since
        journal.activate(batch, locked.conversation, turn.id)
        activity.save(batch, turn.as_open())
    await batch.commit()
