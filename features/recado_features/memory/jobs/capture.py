"""After a reply: the exchange is kept as an episode, and later a model takes notes from it."""

import logging
import time
from datetime import UTC, datetime

from recado_core.handlers import NoArguments
from recado_core.identity.ids import background_conversation
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.later import Later
from recado_core.mailbox.messages import Origin
from recado_core.oversight import health
from recado_core.storage.store import Batch
from recado_core.transcript import Mark
from recado_features.memory import CAPTURE, data, note_cards, profile
from recado_memory import notes, shelves, words
from recado_memory.extraction import Changes, Reading
from recado_memory.memories import Memories, new_memory
from recado_memory.memory import Memory, MemoryKind
from recado_workers.llm.call import ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.upkeep.memory import chat_is_busy

log = logging.getLogger(__name__)

CALLS_A_DAY = 48
_IN_ONE_CALL = 30  # a conversation that never pauses is read at this length
_MOST_UNREAD = 60
_RETRY_SECONDS, _GIVE_UP_SECONDS = 60, 3600
_MOST_SHOWN = 30
_WAIT_SECONDS = 5


def _unread(origin: Origin) -> str:
    return data.unread(origin.conversation, origin.account)


@hooks.turn_ended
async def keep_episode(ended: hooks.TurnEnded) -> None:
    turn, batch, origin = ended.turn, ended.batch, ended.turn.origin
    episode = new_memory(
        origin,
        MemoryKind.EPISODE,
        turn.said,
        id=turn.id,
        speaker=origin.name,
        answer=ended.answer,
        at=origin.at,
        thread=ended.locked.conversation,
        files=turn.sent_files,
        is_from_a_turn=True,
        untrusted=Mark.UNTRUSTED in turn.provenance.marks,
    )
    shelves.put(batch, [episode])
    if len(words.words(turn.said)) > 1:  # one word, such as "hi", states nothing
        batch.add("RPUSH", _unread(origin), episode.id)
        batch.add("LTRIM", _unread(origin), -_MOST_UNREAD, -1)
        batch.add("EXPIRE", _unread(origin), data.UNREAD_SECONDS)
        inbox.post_later(
            batch,
            background_conversation(origin.audience, "memory"),
            CAPTURE.job(origin, NoArguments(), episode.id),
            ended.locked.settings.capture_delay_seconds,
        )


@handles(CAPTURE)
async def capture(ctx: JobContext, _: NoArguments) -> None:
    """Take notes from what was said.

    Each message posts one. Only the last before a pause has work: it reads all that is unread.
    """
    locked, origin = ctx.locked, ctx.origin
    calls = f"memory:calls:{origin.conversation}:{datetime.now(UTC):%Y-%m-%d}"
    unread = await locked.store.redis.lrange(_unread(origin), 0, -1)
    if not unread or int(await locked.store.redis.get(calls) or 0) >= CALLS_A_DAY:
        return
    if ctx.job.text in unread[:-1] and len(unread) < _IN_ONE_CALL:
        return
    if await chat_is_busy(locked.services) and origin.at > datetime.now(UTC).timestamp() - 120:
        raise Later(_WAIT_SECONDS)
    memories, batch = ctx.data(Memories.own), locked.lease.batch()
    try:
        await memories.guard(batch)
        # Some may have been forgotten, or had their note deleted.
        # What they shared is the household's to keep up to date, so it gets no second note.
        shared = {note.source for note in await ctx.data(Memories.here).notes() if note.is_shared}
        episodes = [one for one in await memories.get(*unread) if one.id not in shared]
        if episodes := [one for one in episodes if not one.outdated_by]:
            reading = await _reading(memories, origin, episodes)
            changes = reading.changes(await _ask(ctx, reading, calls))
            notes.apply(batch, origin, changes.put, changes.delete)
            _show_replacements(batch, origin, changes)
            profile.hand_over(batch, origin, changes.settings)
            note_cards.offer_old_ones(batch, origin, reading.notes)
        for episode in unread:
            batch.add("LREM", _unread(origin), 1, episode)
        await batch.commit()
    except shelves.Erased:
        raise Later(_WAIT_SECONDS) from None
    except (ModelError, ValueError) as error:
        # They stay unread, and go with the next call. A ValueError's text would quote the reply.
        why = (
            error.kind if isinstance(error, ModelError) else "the reply was not the JSON asked for"
        )
        log.warning("No notes were taken in %s: %s", origin.conversation, why)
        health.count_failure(ctx.batch, "memory capture")
        if isinstance(error, ModelError) and time.time() - origin.at < _GIVE_UP_SECONDS:
            wait = max(time.time() - origin.at, _RETRY_SECONDS)  # so it doubles
            inbox.post_later(ctx.batch, locked.conversation, ctx.job, wait)


def _show_replacements(batch: Batch, origin: Origin, changes: Changes) -> None:
    """Give each replaced note a silent receipt, so that none goes unseen and each can be undone."""
    for text, old in changes.replaced:
        new = [note for note in changes.put if note.text == text]
        notes.make_undoable(batch, origin.but(at=time.time()), put=new, delete=[old])
        receipt = note_cards.receipt(text, [old], origin.language)
        outbox.reply(batch, origin, f"{receipt.text}\n\n{receipt.aside}", silent=True)


async def _ask(ctx: JobContext, reading: Reading, calls: str) -> str:
    """The call is counted before it is made, so that one cut short by a crash counts too."""

    async def count(step: int) -> None:
        batch = ctx.locked.lease.batch()
        batch.add("INCRBY", calls, step)
        batch.add("EXPIRE", calls, 86_400)
        await batch.commit()

    await count(1)
    try:
        call = ModelCall(ctx.origin, "capture", reading.prompt(ctx.asker.person, ctx.settings))
        return (await ctx.resources.models.complete(call)).message.content
    except Later:  # the budget has no room yet, so no call was made
        await count(-1)
        raise


async def _reading(memories: Memories, origin: Origin, episodes: list[Memory]) -> Reading:
    """The model sees no untrusted note, so all that it writes rests on the person's words."""
    every, related = await memories.notes(), []
    trusted = {note.key: note for note in every if not note.untrusted}
    for episode in episodes:
        hits = await memories.search(episode.text, 5, only_notes=True)
        related += [trusted[hit.memory.key] for hit in hits if hit.memory.key in trusted]
    of_profile = [note for note in trusted.values() if note.kind is MemoryKind.PROFILE]
    shown = list(dict.fromkeys([*of_profile, *related, *trusted.values()]))
    if not origin.chat.private:  # in a group, no one's words replace a note about someone else
        shown = [note for note in shown if note.account == origin.account]
    return Reading(origin, episodes, shown[:_MOST_SHOWN], every)
