"""/forget"""

from recado_core import inbox
from recado_core.ids import ConversationId, is_group, new_id
from recado_core.messages import Button
from recado_core.texts import label, text
from recado_memory.errors import MemoryDown
from recado_memory.memories import Memories
from recado_memory.memory import Memory
from recado_memory.topics import Topic
from recado_workers.erasing import AGAIN, erase, may_erase, with_quotes
from recado_workers.handlers.memory_command import show
from recado_workers.jobs import JobContext, handles

_EVERYTHING = ("all", "everything", "todo")
_ASKS_ABOVE = 20
_QUESTION_SECONDS = 600
_RETRY_SECONDS = 5
_NEAR_SHOWN = 4


def _question(ctx: JobContext, token: str) -> str:
    return f"memory:forget:{ctx.origin.audience}:{ctx.origin.person}:{token}"


@handles("command.forget")
async def forget(ctx: JobContext) -> None:
    await _forget(ctx, ctx.job.text.strip(), sure=bool(ctx.job.data.get("sure")))


@handles("button.forget")
async def confirm(ctx: JobContext) -> None:
    token, _, choice = ctx.job.text.partition(":")
    named = await ctx.desk.store.redis.get(_question(ctx, token))
    ctx.batch.add("DEL", _question(ctx, token))
    if named is None:
        ctx.say("button_outdated")
    elif choice == "yes":
        await _forget(ctx, named, sure=True)
    else:
        ctx.say("forget_kept")


async def _forget(ctx: JobContext, named: str, *, sure: bool) -> None:
    topic = Topic(everything=True) if named.lower() in _EVERYTHING else Topic.named(named)
    if not (topic.everything or topic.words):
        return ctx.say("forget_what")
    if topic.everything and is_group(ctx.origin.audience) and not ctx.asker.is_owner:
        return ctx.say("owners_only")
    memories = Memories.at(ctx.desk.services, ctx.origin, ctx.asker.person)
    try:
        found = await memories.matching(topic.matches)
        near = [] if topic.everything else await _near(memories, named, found)
    except MemoryDown:
        if not ctx.job.data:
            ctx.say("forget_waiting")
        return _retry(ctx, ctx.job.but(name="command.forget", text=named, data={"sure": sure}))
    mine = [memory for memory in found if may_erase(ctx, memory)]
    if not sure and (topic.everything or len(mine) > _ASKS_ABOVE):
        return _ask(ctx, named, len(mine))
    exchanges = await erase(ctx, mine, with_quotes(topic, mine))
    if mine or exchanges:
        ctx.say("forget_done", count=len(mine), exchanges=exchanges)
    elif not found:
        ctx.say("forget_nothing")
    if len(mine) < len(found):
        ctx.say("memory_not_yours")
    if near:
        show(ctx, text("forget_near", ctx.origin.language), near, named)


async def _near(memories: Memories, named: str, found: list[Memory]) -> list[Memory]:
    """What may say the same in other words. The person decides about those."""
    erased = {memory.id for memory in found}
    derived = [note for note in await memories.notes() if note.source in erased]
    hits = await memories.search(named, len(found) + _NEAR_SHOWN)
    near = dict.fromkeys([*derived, *(hit.memory for hit in hits if hit.related)])
    return [memory for memory in near if memory.id not in erased][:_NEAR_SHOWN]


def _ask(ctx: JobContext, named: str, count: int) -> None:
    token, language = new_id(), ctx.origin.language
    ctx.batch.add("SET", _question(ctx, token), named, "EX", _QUESTION_SECONDS)
    buttons = [
        Button(label=label(f"forget_{choice}", language), data=f"forget:{token}:{choice}")
        for choice in ("yes", "no")
    ]
    ctx.reply(text("forget_sure", language, count=count), buttons=[buttons])


def _retry(ctx: JobContext, job: inbox.Job) -> None:
    inbox.post_later(ctx.batch, ctx.desk.conversation, job, _RETRY_SECONDS)


@handles(AGAIN)
async def forget_again(ctx: JobContext) -> None:
    """In another conversation, whose turn was open at the time and may have stored more."""
    topic = Topic.model_validate_json(ctx.job.text)
    memories = Memories.at(ctx.desk.services, ctx.origin, ctx.asker.person)
    try:
        found = await memories.matching(topic.matches)
    except MemoryDown:
        return _retry(ctx, ctx.job)
    await erase(ctx, [memory for memory in found if may_erase(ctx, memory)], topic, elsewhere=False)
    # A task that has just ended has posted its result to its chat's history, so this follows it.
    if (chat := ctx.job.data.get("chat")) and chat != ctx.desk.conversation:
        inbox.post(ctx.batch, ConversationId(str(chat)), ctx.job)
