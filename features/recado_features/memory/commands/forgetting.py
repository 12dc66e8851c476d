"""/forget shows what it will erase, and erases at a tap."""

import hashlib
from collections import defaultdict
from typing import Literal

from recado_core.identity.ids import is_group, new_id
from recado_core.mailbox.taps import Tap
from recado_core.storage import backups
from recado_core.storage.declared import Forgetting
from recado_core.text.catalogue import FALLBACK, entries, label, means, text
from recado_core.text.markdown import literal, shorten, visible
from recado_features.memory import ERASE, FORGET, Confirmed
from recado_features.memory.commands.browsing import may_erase, show
from recado_memory import recall
from recado_memory.memories import Memories
from recado_memory.memory import Memory
from recado_memory.topics import Topic
from recado_workers.personal_data import forgetting
from recado_workers.runtime.jobs import JobContext, handles

_QUESTION_SECONDS = 600
_NEAR_SHOWN = 4
_SHOWN_OF_EACH, _LINE_CHARS = 5, 90


def _question(ctx: JobContext, token: str) -> str:
    return f"memory:forget:{ctx.origin.audience}:{ctx.origin.person}:{token}"


def _topic(ctx: JobContext, named: str) -> Topic:
    # Only in their own language: its word for "all" may be an ordinary word in another.
    return (
        Topic(everything=True) if means("all", named, ctx.origin.language) else Topic.named(named)
    )


@handles(FORGET)
async def forget(ctx: JobContext) -> None:
    await _forget(ctx, ctx.job.text.strip(), None)


class ForgetTap(Tap, kind="forget"):
    token: str
    choice: Literal["yes", "no"]
    shown: str = ""  # the fingerprint of what the card listed


@handles(ForgetTap)
async def confirm(ctx: JobContext, tap: ForgetTap) -> None:
    token = tap.token
    if (named := await ctx.store.redis.get(_question(ctx, token))) is None:
        return ctx.say("button_outdated")
    ctx.batch.add("DEL", _question(ctx, token))
    if tap.choice == "yes":
        await _forget(ctx, named, tap.shown)
    else:
        ctx.reply(text("forget_kept", ctx.origin.language), rewrites=ctx.origin.message_id)


@handles(ERASE)
async def erase_after_waiting(ctx: JobContext, confirmed: Confirmed) -> None:
    """Finish a /forget that is still waiting in a format 2 home, where Chroma could put one off."""
    await _forget(ctx, ctx.job.text, confirmed.shown)


async def _forget(ctx: JobContext, named: str, agreed: str | None) -> None:
    """Erase what was `agreed` to. If more or other things are found now, show those instead."""
    topic, language = _topic(ctx, named), ctx.origin.language
    if not (topic.everything or topic.words):
        return ctx.say("forget_what")
    if topic.everything and is_group(ctx.origin.audience) and not ctx.asker.is_owner:
        return ctx.say("forget_all_owners_only")
    memories = ctx.data(Memories.here)
    matching = await memories.matching(topic.is_in)
    near = [] if topic.everything else await _near(memories, named, matching)
    near = [memory for memory in near if ctx.asker.may_change(memory.account)]
    seen = await forgetting.preview(ctx, topic)
    if agreed is not None and (topic.everything or agreed == _fingerprint(seen)):
        done = await forgetting.forget(ctx, topic)
        said = text("forget_done", language, count=sum(map(len, _by_kind(done).values())))
        # In place of the list, so that its words leave the screen too.
        ctx.reply(
            f"{said} {_about_backups(ctx)}{_about_unread(done)}", rewrites=ctx.origin.message_id
        )
    elif seen.batch.writes or seen.found:
        _ask(ctx, named, seen)
        near = []  # they are shown once the rest has gone
    elif not matching:
        ctx.reply(text("forget_nothing", language) + _about_unread(seen))
    if agreed is None and not all(may_erase(ctx, memory) for memory in matching):
        ctx.say("memory_not_yours")
    own = ctx.asker.person.accounts
    of_others = [one for one in matching if one.is_shared and one.account not in own]
    if agreed is None and of_others and not topic.everything:
        show(ctx, text("forget_others_shared", language), of_others[:_NEAR_SHOWN], named)
    if near:
        show(ctx, text("forget_near", language), near, named)


def _about_backups(ctx: JobContext) -> str:
    if backups.are_rotating(ctx.settings):
        return text("forget_backups", ctx.origin.language, count=ctx.settings.backup_days)
    return text("forget_backups_kept", ctx.origin.language)


def _fingerprint(seen: Forgetting) -> str:
    return hashlib.sha256(repr(sorted(seen.found)).encode()).hexdigest()[:12]


async def _near(memories: Memories, named: str, found: list[Memory]) -> list[Memory]:
    """What may say the same in other words. The person decides about those."""
    erased = {memory.id for memory in found}
    derived = [note for note in await memories.notes() if note.source in erased]
    hits = await memories.search(named, len(found) + _NEAR_SHOWN)
    near = dict.fromkeys([*derived, *(hit.memory for hit in hits if hit.related)])
    return [memory for memory in near if memory.id not in erased][:_NEAR_SHOWN]


def _about_unread(seen: Forgetting) -> str:
    if not seen.unread:
        return ""
    names = shorten(", ".join(seen.unread), 300)
    return "\n\n" + text("forget_unread", seen.origin.language, count=len(seen.unread), names=names)


def _by_kind(seen: Forgetting) -> dict[str, list[str]]:
    """What was found, as a person would list and count it."""
    by_kind = defaultdict(list)
    for kind, wording in seen.found:
        by_kind[kind].append(wording.replace("**", ""))
    if "messages" in by_kind:  # the recent conversation is mostly those same messages
        said = "\n".join(by_kind["messages"][-1000:])
        by_kind["history"] = [one for one in by_kind["history"] if one not in said]
    return {kind: found for kind, found in by_kind.items() if found}


def _ask(ctx: JobContext, named: str, seen: Forgetting) -> None:
    token, language = new_id(), ctx.origin.language
    ctx.batch.add("SET", _question(ctx, token), named, "EX", _QUESTION_SECONDS)
    parts: list[str] = [text("forget_sure" if seen.found else "forget_only_logs", language)]
    for kind, found in _by_kind(seen).items():
        key = f"forget_found_{kind}"
        heading = label(key, language) if key in entries(FALLBACK) else kind
        lines = [f"**{literal(heading)}** ({len(found)})"]
        for wording in found[:_SHOWN_OF_EACH]:
            lines.append(f"- {literal(visible(recall.excerpt(wording, named, _LINE_CHARS)))}")
        parts.append("\n".join([*lines, *["- …"] * (len(found) > _SHOWN_OF_EACH)]))
    parts.append(_about_backups(ctx) + _about_unread(seen))
    buttons = [
        ForgetTap(token=token, choice=choice, shown=_fingerprint(seen)).button(
            label(f"forget_{choice}", language)
        )
        for choice in ("yes", "no")
    ]
    ctx.reply("\n\n".join(parts), buttons=[buttons])
