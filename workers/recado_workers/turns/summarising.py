"""Compacting a history into its running summary. It happens behind the chat, which never waits."""

import logging

from recado_core.handlers import JobType
from recado_core.identity.ids import ConversationId, background_conversation
from recado_core.oversight import health
from recado_core.storage.lease import LeaseLost
from recado_core.storage.records import Value
from recado_core.storage.store import Conflict
from recado_memory import history, summaries
from recado_workers.llm.call import ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.turns.prompt import history_room, past_of

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 60  # after a failure
_SMALLEST_ROOM = 2000
_MOST_ROUNDS = 5


class _Due(Value):
    conversation: ConversationId
    room: int


_SUMMARISE = JobType("memory.summarise", _Due)


@hooks.turn_ended
async def summarise_when_due(ended: hooks.TurnEnded) -> None:
    turn, room = ended.turn, history_room(ended.locked)
    messages = [*past_of(turn.began.prefix), *turn.messages(briefed=False)]
    size = sum(message.size for message in messages)
    if turn.reprompts:  # the model holds less than was thought, and this much did fit
        room = max(min(room, size), _SMALLEST_ROOM)
    elif (
        size <= room * summaries.DUE_AT
        and sum(m.role == "user" for m in messages) <= history.MOST_EXCHANGES * summaries.DUE_AT
    ):
        return
    due = _Due(conversation=ended.locked.conversation, room=room)
    _SUMMARISE.post(
        ended.batch, background_conversation(turn.origin.audience, "summary"), turn.origin, due
    )


@handles(_SUMMARISE)
async def summarise(ctx: JobContext, due: _Due) -> None:
    locked, conversation, room = ctx.locked, due.conversation, due.room
    paused = f"memory:summary-paused:{conversation}"
    if await locked.store.redis.exists(paused):
        return
    for _ in range(_MOST_ROUNDS):
        past = await history.past(locked.store, conversation)
        if not (exchanges := summaries.oldest(past, room)):
            return
        before = history.Summary.load(past.summary) if past.summary else None
        try:
            call = ModelCall(ctx.origin, "summary", summaries.prompt(before, exchanges, room))
            if not (text := (await locked.services.models.complete(call)).message.content.strip()):
                raise ModelError("empty_answer")
        except ModelError as error:
            log.warning("The history of %s was not summarised: %s", conversation, error.kind)
            health.count_failure(ctx.batch, "memory summaries")
            ctx.batch.add("SET", paused, 1, "EX", _PAUSE_SECONDS)
            return
        batch = locked.lease.batch()
        made = summaries.summary(text, before, exchanges, room)
        history.compact(batch, conversation, past, len(exchanges), made)
        try:
            await batch.commit()
        except LeaseLost:
            raise
        except Conflict:
            log.debug("The history of %s changed while it was summarised", conversation)
