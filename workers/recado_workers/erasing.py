"""Erasing text from everywhere that an audience's words are kept."""

import json
from collections.abc import Sequence

from recado_core import activity, inbox, undo
from recado_core.ids import is_group
from recado_memory import history, shelves
from recado_memory.memory import Memory
from recado_memory.topics import SHORTEST_QUOTE, Topic
from recado_workers import hooks
from recado_workers.jobs import JobContext
from recado_workers.turns import journal
from recado_workers.turns.ending import cancel_parked
from recado_workers.turns.journal import Heard, Turn

AGAIN = "memory.forget_again"
_QUOTE_CHARS = 200


def may_erase(ctx: JobContext, memory: Memory) -> bool:
    """In a group, only an owner may erase what others said."""
    theirs = memory.account in ctx.asker.person.accounts
    return theirs or ctx.asker.is_owner or not is_group(ctx.origin.audience)


def with_quotes(topic: Topic, memories: Sequence[Memory]) -> Topic:
    """Also match the copies of those memories that the topic's own words would miss."""
    missed = (memory for memory in memories if not topic.matches(memory.wording))
    texts = {text[:_QUOTE_CHARS] for memory in missed for text in (memory.text, memory.answer)}
    return topic.but(quotes=tuple(text for text in texts if len(text) >= SHORTEST_QUOTE))


async def erase(
    ctx: JobContext, memories: Sequence[Memory], topic: Topic, *, elsewhere: bool = True
) -> int:
    """Erase `memories`, and all that matches `topic` outside them. Returns how many exchanges."""
    batch, audience = ctx.batch, ctx.origin.audience
    shelves.delete(batch, memories)
    shelves.want_scrub(batch)
    exchanges = await history.forget(batch, audience, topic.matches)
    only_of = ctx.asker.person.accounts if is_group(audience) and not ctx.asker.is_owner else None
    event = hooks.Forgetting(ctx.desk.services, batch, audience, topic.matches, only_of)
    for change in await undo.changes(batch.store, audience):
        held = f"{change.summary}\n{json.dumps(change.before, ensure_ascii=False)}"
        # A snapshot of files has no summary, and is no memory.
        if change.summary and event.may_erase(change.origin.account) and topic.matches(held):
            undo.remove(batch, change)
    others = {}
    for listed in await activity.open_turns(batch.store, audience):
        turn = await journal.load(batch.store, listed.id)
        if not (turn and event.may_erase(turn.origin.account) and topic.matches(_wording(turn))):
            continue
        if listed.conversation != ctx.desk.conversation:
            others[listed.conversation] = turn.origin.conversation
            continue
        await cancel_parked(batch, turn)  # it would bring the text back when it ended
        ctx.say("forget_cancelled_turn")
    # Only the holder of a conversation's lease may end its turns. A running one finishes first.
    for conversation, chat in others.items() if elsewhere else ():
        again = inbox.Job(
            name=AGAIN, origin=ctx.origin, text=topic.model_dump_json(), data={"chat": chat}
        )
        inbox.post(batch, conversation, again)
    await hooks.forgetting.fire(event)
    return exchanges


def _wording(turn: Turn) -> str:
    # Not the instructions, whose words would match topics that no one has spoken of.
    messages = [*turn.began.prefix[1:], *(step.message for step in turn.steps)]
    briefings = (step.briefing for step in turn.steps if isinstance(step, Heard))
    results = (result.content for result in turn.finished.values())
    return "\n".join([history.wording(messages), *briefings, *results])
