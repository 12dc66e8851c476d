"""Beginning a turn, and bringing back one that was parked."""

import time
from collections.abc import Sequence
from datetime import datetime

from recado_core.identity.access import Asker, asker_of
from recado_core.identity.ids import TurnId, new_id
from recado_core.mailbox import activity, inbox
from recado_core.mailbox.inbox import Item, Said
from recado_core.mailbox.messages import Origin
from recado_core.storage.store import Batch
from recado_core.transcript import Mark, Provenance
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import cards, journal, prompt
from recado_workers.turns.entries import Began, CaughtUp, Heard
from recado_workers.turns.input import entries_for, hear
from recado_workers.turns.journal import Turn

_LONG_WAIT_SECONDS = 600
_MEANWHILE = (
    "<context>\nThis request was made on {asked:%A %Y-%m-%d %H:%M}, and has waited on a card. It "
    "is now {now:%A %Y-%m-%d %H:%M}. Messages above with a later time came after it: go by them, "
    "and repeat nothing that was done there.\n</context>"
)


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
    """Start a chat's turn. `without` is a failed turn that `batch` takes out of the history."""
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
    await locked.services.models.refresh()  # the prompt must fit the present model
    prefix = await prompt.prefix(locked, began.origin, asker, without)
    briefing, briefed = await prompt.briefing(
        locked, began.origin, asker, heard.words, began.sent_at
    )
    waiting = await cards.waiting(locked.store, began.origin, asker.person)
    on_cards, of_cards = cards.described(waiting)
    began = began.but(
        prefix=tuple(prefix.messages),
        provenance=_with_privacy(prefix, began.origin) | of_cards,
        said_before=prefix.said_before,
        cards=tuple(approval.id for approval, _ in waiting),
        on_cards=on_cards,
    )
    # The model may repeat what is on a card, so this exchange keeps the card's marks.
    briefed |= of_cards.but(families=frozenset())
    return began, heard.but(
        briefing=briefing + heard.briefing, provenance=heard.provenance | briefed
    )


def _with_privacy(prefix: prompt.Prefix, origin: Origin) -> Provenance:
    """What was said here is private data too."""
    if len(prefix.messages) > 1 or not origin.chat.private:
        return prefix.provenance | Provenance(marks=frozenset([Mark.PRIVATE]))
    return prefix.provenance


async def resume(locked: LockedConversation, parked: TurnId) -> None:
    batch = locked.lease.batch()
    inbox.consume(batch, locked.conversation)
    if turn := await journal.load(locked.store, parked):  # it may have ended since
        await _catch_up(locked, batch, turn)
        journal.activate(batch, locked.conversation, turn.id)
        activity.save(batch, turn.as_open())
    await batch.commit()


async def _catch_up(locked: LockedConversation, batch: Batch, turn: Turn) -> None:
    """Give a parked turn the history as it is now, and tell it how long it has waited."""
    asker = await asker_of(locked.store, locked.settings, turn.origin)
    if turn.began.task or not asker or not turn.began.prefix:
        return
    prefix = await prompt.prefix(locked, turn.origin, asker)
    waited = time.time() - turn.origin.at > _LONG_WAIT_SECONDS
    if not waited and tuple(prefix.messages[1:]) == turn.began.prefix[1:]:
        return
    zone = asker.person.zone(locked.settings)
    briefing = _MEANWHILE.format(
        asked=datetime.fromtimestamp(turn.sent_at, zone), now=datetime.now(zone)
    )
    provenance = _with_privacy(prefix, turn.origin)
    journal.write(
        batch,
        turn,
        CaughtUp(prefix=tuple(prefix.messages), provenance=provenance, briefing=briefing),
    )
