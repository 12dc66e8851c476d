"""Compacting a history into its running summary. It happens behind the chat, which never waits."""

import logging

from recado_core import health, inbox
from recado_core.ids import ConversationId, background_conversation
from recado_core.lease import LeaseLost
from recado_core.store import Conflict
from recado_memory import history, summaries
from recado_workers import hooks
from recado_workers.jobs import JobContext, handles
from recado_workers.llm.call import ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.turns.prompt import history_room, past_of

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 60  # after a failure
_SMALLEST_ROOM = 2000
_MOST_ROUNDS = 5


@hooks.turn_ended
async def summarise_when_due(ended: hooks.TurnEnded) -> None:
    turn, room = ended.turn, history_room(ended.desk)
    messages = [*past_of(turn.began.prefix), *turn.messages(briefed=False)]
    size = sum(message.size for message in messages)
    if turn.reprompts:  # the model holds less than was thought, and this much did fit
        room = max(min(room, size), _SMALLEST_ROOM)
    elif (
        size <= room * summaries.DUE_AT
        and sum(m.role == "user" for m in messages) <= history.MOST_EXCHANGES * summaries.DUE_AT
    ):
        return
    job = inbox.Job(
        name="memory.summarise",
        origin=turn.origin,
        data={"conversation": ended.desk.conversation, "room": room},
    )
    inbox.post(ended.batch, background_conversation(turn.origin.audience, "summary"), job)


@handles("memory.summarise")
async def summarise(ctx: JobContext) -> None:
    desk, data = ctx.desk, ctx.job.data
    conversation, room = ConversationId(str(data["conversation"])), int(str(data["room"]))
    paused = f"memory:summary-paused:{conversation}"
    if await desk.store.redis.exists(paused):
        return
    for _ in range(_MOST_ROUNDS):
        past = await history.past(desk.store, conversation)
        if not (exchanges := summaries.oldest(past, room)):
            return
        before = history.Summary.load(past.summary) if past.summary else None
        try:
            call = ModelCall(ctx.origin, "summary", summaries.prompt(before, exchanges, room))
            if not (text := (await desk.services.models.complete(call)).message.content.strip()):
                raise ModelError("empty_answer")
        except ModelError as error:
            log.warning("The history of %s was not summarised: %s", conversation, error.kind)
            health.count_failure(ctx.batch, "memory summaries")
            ctx.batch.add("SET", paused, 1, "EX", _PAUSE_SECONDS)
            return
        batch = desk.lease.batch()
        made = summaries.summary(text, before, exchanges, room)
        history.compact(batch, conversation, past, len(exchanges), made)
        try:
            await batch.commit()
        except LeaseLost:
            raise
        except Conflict:
            log.debug("The history of %s changed while it was summarised", conversation)
