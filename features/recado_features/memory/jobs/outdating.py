"""What a person corrects, deletes or undoes must not come back from past talk as if it held."""

import asyncio
from collections.abc import Sequence

from recado_core.transcript import ChatMessage
from recado_memory import events, history, notes, shelves, trust
from recado_memory.memories import Memories, shared_shelves
from recado_memory.memory import Memory, Shelf
from recado_memory.recall import as_context
from recado_workers.runtime.jobs import JobContext, handles


async def _tell_the_model(ctx: JobContext, happened: str) -> None:
    messages = (
        ChatMessage(role="user", content=f"<context>\n{happened}\n</context>"),
        ChatMessage(role="assistant", content="Understood."),
    )
    exchange = history.Exchange(account=ctx.origin.account, messages=messages)
    await history.append(ctx.batch, ctx.locked.conversation, exchange, ctx.settings.history_chars)


async def _episodes(ctx: JobContext) -> list[Memory]:
    memories = ctx.data(Memories.own)
    await memories.guard(ctx.batch)
    return [memory for memory in await memories.all() if memory.is_episode]


@handles(notes.RETIRE)
async def retire(ctx: JobContext, change: notes.Changed) -> None:
    episodes = await _episodes(ctx)
    for old in change.removed:
        stating = await asyncio.to_thread(_stating, episodes, old, change.added)
        stating += await _said_elsewhere(ctx, old)
        gone = trust.EDITED if any(note.id == old.id for note in change.added) else old.id
        shelves.put(ctx.batch, [episode.but(outdated_by=gone) for episode in stating])
        if all(note.source in ("", old.source) for note in change.added):  # or the chat shows it
            await _correct_the_history(ctx, old, change.added)


async def _said_elsewhere(ctx: JobContext, old: Memory) -> list[Memory]:
    """Find the exchange that a shared note came from, which may be in its author's own chat."""
    if not (old.is_shared and old.source and ctx.asker.home):
        return []
    places = {Shelf(old.account), *shared_shelves(ctx.asker.home)} - {
        *ctx.data(Memories.own).shelves
    }
    theirs = Memories(ctx.resources, ctx.origin.audience, tuple(places))
    await theirs.guard(ctx.batch)
    return await theirs.get(old.source)


def _stating(episodes: Sequence[Memory], old: Memory, successors: Sequence[Memory]) -> list[Memory]:
    later = {note.source for note in successors} - {old.source}
    return [
        episode
        for episode in episodes
        if episode.id not in later
        and (episode.id == old.source or trust.states(episode.wording, old, successors))
    ]


async def _correct_the_history(ctx: JobContext, old: Memory, successors: Sequence[Memory]) -> None:
    past = await history.past(ctx.store, ctx.locked.conversation, cut=False)
    texts = [history.Exchange.load(stored).wording for stored in past.recent]
    texts += [history.Summary.load(past.summary).text] if past.summary else []
    if not old.untrusted and any(trust.states(text, old, successors) for text in texts):
        how = "corrected" if successors else "deleted"
        await _tell_the_model(
            ctx, f"They {how} your note “{as_context(old.text)}”. It no longer holds."
        )


@handles(events.UNDONE)
async def undone(ctx: JobContext, request: events.Undone) -> None:
    episodes = await _episodes(ctx)
    await _tell_the_model(ctx, f"They used /undo. It took back {as_context(ctx.job.text)}.")
    shelves.put(
        ctx.batch,
        [
            one.but(undone=True)
            for one in episodes
            if (one.account, one.at) == (request.account, request.asked_at)
        ],
    )
