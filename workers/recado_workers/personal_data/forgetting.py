"""Erasing a topic from everywhere that an audience's words are kept."""

from dataclasses import replace
from typing import Any

from recado_core.handlers import JobType
from recado_core.identity.ids import ConversationId, is_group
from recado_core.mailbox import inbox
from recado_core.storage.declared import Because, Forgetting
from recado_core.storage.records import Value
from recado_core.storage.store import Batch
from recado_core.storage.walking import walk
from recado_memory import shelves
from recado_memory.memories import Memories, shared_shelves
from recado_memory.topics import Topic
from recado_workers import inventory
from recado_workers.runtime.jobs import JobContext, handles


class _Again(Value):
    """The job's text is the topic."""

    chat: ConversationId | None = None


_AGAIN = JobType("memory.forget_again", _Again)


async def preview(ctx: JobContext, topic: Topic) -> Forgetting:
    """Find what `forget` would erase, and change nothing."""
    return await _walk(ctx, topic, ctx.store.batch())


async def forget(ctx: JobContext, topic: Topic) -> Forgetting:
    done = await _walk(ctx, topic, ctx.batch)
    again = topic.but(quotes=tuple(done.quotes)).model_dump_json()
    for conversation, chat in done.busy.items():  # a running turn finishes first
        _AGAIN.post(ctx.batch, conversation, ctx.origin, _Again(chat=chat), again)
    return done


def _shared_places(ctx: JobContext, event: Forgetting) -> list[Forgetting]:
    """Reach what the asker gave their household, and said in its home group, but no one else's."""
    theirs = ctx.asker.person.accounts
    return [
        replace(
            event,
            origin=event.origin.but(audience=audience),
            accounts=(),
            only_of=theirs,
            is_guest=True,
            sent_files=set(),  # they are paths in one workspace
        )
        for audience in shared_shelves(ctx.asker.home)
        if audience != str(event.audience)
    ]


async def _walk(ctx: JobContext, topic: Topic, batch: Batch) -> Forgetting:
    group, accounts = is_group(ctx.origin.audience), ctx.asker.person.accounts

    async def visit(**basics: Any) -> Forgetting:
        event = Forgetting(
            **basics,
            origin=ctx.origin,
            held=ctx.locked.conversation,
            accounts=() if group else accounts,
            only_of=accounts if group and not ctx.asker.is_owner else None,
            is_guest=ctx.asker.confined_to is not None,
            everything=topic.everything,
            names=topic.is_in,
            preview=batch is not ctx.batch,
            quotes=set(topic.quotes),
        )
        for place in (event, *_shared_places(ctx, event)):
            for data in inventory.everything():
                if not isinstance(data.forget, Because):
                    await data.forget(place)
        return event

    event = await walk(ctx.resources, batch, visit)
    shelves.want_scrub(batch, ctx.data(Memories.recallable).shelves)
    return event


@handles(_AGAIN)
async def forget_again(ctx: JobContext, again: _Again) -> None:
    """Forget again in another conversation, whose turn was open at the time and may have stored
    more.
    """
    await _walk(ctx, Topic.model_validate_json(ctx.job.text), ctx.batch)
    # A task that has just ended has posted its result to its chat's history, so this follows it.
    if again.chat and again.chat != ctx.locked.conversation:
        inbox.post(ctx.batch, again.chat, ctx.job)
