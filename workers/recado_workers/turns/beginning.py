"""Beginning a turn, and bringing back one that was parked."""

from collections.abc import Sequence

from recado_core import activity, inbox
from recado_core.access import Asker, asker_of
from recado_core.ids import TurnId, new_id
from recado_core.inbox import Item, Said
from recado_core.messages import Origin
from recado_core.store import Batch
from recado_core.traces import Step
from recado_core.transcript import Mark, Provenance
from recado_tools.gates.rule_of_two import found_in
from recado_workers.services import Desk
from recado_workers.turns import journal, prompt
from recado_workers.turns.hearing import hear
from recado_workers.turns.journal import Began, Heard, Traced, Turn


async def begin(desk: Desk, items: Sequence[Item]) -> Turn | None:
    """Move the inbox's first messages into a new journal. None while they wait for a file."""
    assert isinstance(items[0], Said)
    origin, batch = items[0].origin, desk.lease.batch()
    if (heard := await hear(desk, batch, origin, items)) is None:
        return None
    turn = await start(desk, batch, origin, heard)
    await batch.commit()
    return turn


async def start(
    desk: Desk, batch: Batch, origin: Origin, heard: Heard, *, without: TurnId | None = None
) -> Turn:
    """`without` is a failed turn that `batch` takes out of the history."""
    began = Began(id=TurnId(new_id("t")), conversation=desk.conversation, origin=origin)
    # Without access there is no prompt to build: the loop ends the turn before any model call.
    if asker := await asker_of(desk.store, desk.settings, origin):
        began, heard = await _prompted(desk, began, heard, asker, without)
    turn = journal.start(batch, began)
    journal.write(batch, turn, *entries_for(heard, turn))
    activity.save(batch, turn.as_open())
    return turn


async def _prompted(
    desk: Desk, began: Began, heard: Heard, asker: Asker, without: TurnId | None
) -> tuple[Began, Heard]:
    prefix, provenance = await prompt.prefix(desk, began.origin, asker, without)
    briefing, briefed = await prompt.briefing(desk, began.origin, asker, heard.words)
    if len(prefix) > 1 or not began.origin.chat.private:  # what was said here is private data too
        provenance |= Provenance(marks=frozenset([Mark.PRIVATE]))
    heard = heard.but(briefing=briefing + heard.briefing, provenance=heard.provenance | briefed)
    return began.but(prefix=tuple(prefix), provenance=provenance), heard


def entries_for(heard: Heard, turn: Turn) -> list[journal.Entry]:
    links = found_in(heard.message.content, turn.provenance | heard.provenance)
    steps = [Step(kind="message", title=turn.origin.chat.platform, content=heard.message.content)]
    if heard.briefing:
        steps.append(Step(kind="recall", title="context", content=heard.briefing))
    return [heard.but(provenance=heard.provenance | links), *(Traced(step=step) for step in steps)]


async def resume(desk: Desk, parked: TurnId) -> None:
    batch = desk.lease.batch()
    inbox.consume(batch, desk.conversation)
    if turn := await journal.load(desk.store, parked):  # it may have ended since
        journal.activate(batch, desk.conversation, turn.id)
        activity.save(batch, turn.as_open())
    await batch.commit()
