"""Beginning a turn, and bringing back one that was parked."""

from collections.abc import Sequence

from recado_core import activity, inbox
from recado_core.access import asker_of
from recado_core.ids import TurnId, new_id
from recado_core.inbox import Item, Said
from recado_core.transcript import Provenance
from recado_tools.registry import tools_for
from recado_workers.services import Desk
from recado_workers.turns import journal, prompt
from recado_workers.turns.hearing import hear
from recado_workers.turns.journal import Began, Turn


async def begin(desk: Desk, items: Sequence[Item]) -> Turn | None:
    """Move the inbox's first messages into a new journal. None while they wait for a file."""
    assert isinstance(items[0], Said)
    origin, batch = items[0].origin, desk.lease.batch()
    if (heard := await hear(desk, batch, origin, items)) is None:
        return None
    began = Began(
        id=TurnId(new_id("t")),
        conversation=desk.conversation,
        origin=origin,
        prefix=(),
        tools=(),
        provenance=Provenance(),
    )
    # Without access there is no prompt to build: the loop ends the turn before any model call.
    if asker := await asker_of(desk.store, desk.settings, origin):
        prefix, provenance = await prompt.prefix(desk, origin, asker)
        tools = tuple(tool.name for tool in tools_for(asker.role, private=origin.chat.private))
        began = began.but(prefix=tuple(prefix), tools=tools, provenance=provenance)
        briefing, briefed = await prompt.briefing(desk, origin, asker, heard.message.content)
        heard = heard.but(briefing=briefing, provenance=heard.provenance | briefed)
    turn = journal.start(batch, began)
    journal.write(batch, turn, heard)
    activity.save(batch, turn.as_open())
    await batch.commit()
    return turn


async def resume(desk: Desk, parked: TurnId) -> None:
    batch = desk.lease.batch()
    inbox.consume(batch, desk.conversation)
    if turn := await journal.load(desk.store, parked):  # it may have ended since
        journal.activate(batch, desk.conversation, turn.id)
        activity.save(batch, turn.as_open())
    await batch.commit()
