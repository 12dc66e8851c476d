"""After a reply: the exchange is kept as an episode, and later a model takes notes from it."""

import logging
from datetime import UTC, datetime

from recado_core.handlers import NoArguments
from recado_core.identity.ids import background_conversation
from recado_core.mailbox import inbox
from recado_core.mailbox.later import Later
from recado_core.mailbox.messages import Origin
from recado_core.oversight import health
from recado_core.storage.store import Batch
from recado_core.transcript import Mark
from recado_features.memory import CAPTURE, data
from recado_memory import shelves
from recado_memory.errors import MemoryDown
from recado_memory.extraction import Changes, Reading
from recado_memory.memories import Memories, new_memory
from recado_memory.memory import Kind, Memory
from recado_workers.llm.call import ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.upkeep.memory import chat_is_busy

log = logging.getLogger(__name__)

SHORTEST_NOTED = 40
CALLS_A_DAY = 20
_MOST_UNREAD = 10
_MOST_SHOWN = 30
_WAIT_SECONDS = 5


def _unread(origin: Origin) -> str:
    return data.unread(origin.conversation, origin.account)


@hooks.turn_ended
async def keep_episode(ended: hooks.TurnEnded) -> None:
    turn, batch, origin = ended.turn, ended.batch, ended.turn.origin
    episode = new_memory(
        origin,
        Kind.EPISODE,
        turn.said,
        id=turn.id,
        speaker=origin.name,
        answer=ended.answer,
        thread=ended.locked.conversation,
        untrusted=Mark.UNTRUSTED in turn.provenance.marks,
    )
    shelves.put(batch, [episode])
    if len(turn.said.strip()) >= SHORTEST_NOTED:
        batch.add("RPUSH", _unread(origin), episode.id)
        batch.add("LTRIM", _unread(origin), -_MOST_UNREAD, -1)
        batch.add("EXPIRE", _unread(origin), data.UNREAD_SECONDS)
        inbox.post_later(
            batch,
            background_conversation(origin.audience, "memory"),
            CAPTURE.job(origin, NoArguments()),
            ended.locked.settings.capture_delay_seconds,
        )


@handles(CAPTURE)
async def capture(ctx: JobContext, _: NoArguments) -> None:
    """It reads all that is unread, so after a quick run of messages only the first job has work."""
    locked, origin = ctx.locked, ctx.origin
    calls = f"memory:calls:{origin.conversation}:{datetime.now(UTC):%Y-%m-%d}"
    unread = await locked.store.redis.lrange(_unread(origin), 0, -1)
    if not unread or int(await locked.store.redis.get(calls) or 0) >= CALLS_A_DAY:
        return
    if await chat_is_busy(locked.services) and origin.at > datetime.now(UTC).timestamp() - 120:
        raise Later(_WAIT_SECONDS)
    memories, batch = ctx.data(Memories.here), locked.lease.batch()
    try:
        await memories.guard(batch)
        if episodes := await memories.get(*unread):  # they may have been forgotten
            reading = await _reading(memories, origin, episodes)
            _apply(ctx, batch, reading.changes(await _ask(ctx, reading, calls)))
        for episode in unread:
            batch.add("LREM", _unread(origin), 1, episode)
        await batch.commit()
    except (MemoryDown, shelves.Erased):
        raise Later(_WAIT_SECONDS) from None
    except (ModelError, ValueError) as error:
        # They stay unread, and go with the next call. A ValueError's text would quote the reply.
        why = (
            error.kind if isinstance(error, ModelError) else "the reply was not the JSON asked for"
        )
        log.warning("No notes were taken in %s: %s", origin.conversation, why)
        health.count_failure(ctx.batch, "memory capture")


async def _ask(ctx: JobContext, reading: Reading, calls: str) -> str:
    """The call is counted before it is made, so that one cut short by a crash counts too."""

    async def count(step: int) -> None:
        batch = ctx.locked.lease.batch()
        batch.add("INCRBY", calls, step)
        batch.add("EXPIRE", calls, 86_400)
        await batch.commit()

    today = f"{datetime.now(ctx.asker.person.zone(ctx.settings)):%A %Y-%m-%d}"
    await count(1)
    try:
        call = ModelCall(ctx.origin, "capture", reading.prompt(today))
        return (await ctx.resources.models.complete(call)).message.content
    except Later:  # the budget has no room yet, so no call was made
        await count(-1)
        raise


async def _reading(memories: Memories, origin: Origin, episodes: list[Memory]) -> Reading:
    notes, related = await memories.notes(), []
    for episode in episodes:
        hits = await memories.search(episode.text, 5, only_notes=True)
        related += [hit.memory for hit in hits if hit.related or not hit.memory.untrusted]
    profile = [note for note in notes if note.kind is Kind.PROFILE]
    trusted = [note for note in notes if not note.untrusted]
    shown = list(dict.fromkeys([*profile, *related, *trusted]))
    if not origin.chat.private:  # in a group, no one's words replace a note about someone else
        shown = [note for note in shown if note.account == origin.account]
    return Reading(origin, episodes, shown[:_MOST_SHOWN], notes)


def _apply(ctx: JobContext, batch: Batch, changes: Changes) -> None:
    shelves.delete(batch, changes.delete)
    shelves.put(batch, changes.put)
    zones = [note.text for note in changes.put if note.topic == "timezone" and not note.untrusted]
    if zones and ctx.asker.person.timezone is None:
        # As the command, so that they are told: it moves their reminders' hours.
        origin = ctx.origin.but(message_id=None)
        job = inbox.Job(name="command.timezone", origin=origin, text=zones[0])
        inbox.post(batch, origin.conversation, job)
