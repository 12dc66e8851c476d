"""/digest and /today"""

import re

from recado_core.errors import BadSchedule
from recado_core.handlers import JobType, NoArguments
from recado_core.identity.ids import MessageId, background_conversation
from recado_core.people import Role
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import means, text
from recado_features.digest import (
    DIGEST,
    SEND,
    SEND_NEWS,
    SHOW_DAY,
    TODAY,
    data,
    day,
    preferences,
    sections,
)
from recado_features.digest.preferences import Wishes
from recado_features.digest.taps import BriefTap, DigestTap
from recado_features.schedules import scheduling
from recado_workers.runtime.jobs import JobContext, handles


@handles(TODAY)
async def today(ctx: JobContext) -> None:
    """Apart from the chat, which a slow server would hold up."""
    conversation = background_conversation(ctx.origin.audience, "today")
    SHOW_DAY.post(ctx.batch, conversation, ctx.origin, NoArguments())


@handles(DIGEST)
async def command(ctx: JobContext) -> None:
    await _do(ctx, ctx.job.text.strip())


@handles(DigestTap)
async def press(ctx: JobContext, tap: DigestTap) -> None:
    await _do(ctx, tap.action)


async def _do(ctx: JobContext, given: str) -> None:
    origin = ctx.origin
    if not given or means("digest_status", given):
        digest, usage = await _digest(ctx), text("digest_usage", origin.language)
        shown = f"{preferences.summary(digest, origin, ctx.asker)}\n\n{usage}"
        return ctx.reply(shown, buttons=preferences.buttons(digest, origin))
    if ctx.asker.role is Role.GUEST:
        return ctx.say("members_only")
    if means("digest_now", given):
        return await _send(ctx, SEND)
    if means("digest_sections", given):
        return _show_switches(ctx, await _digest(ctx))
    if (wishes := _wishes(given)) is None:
        return ctx.say("digest_usage")
    try:
        digest = await preferences.change(ctx.resources, ctx.batch, origin, ctx.asker, wishes)
    except BadSchedule as error:
        return ctx.reply(error.explain(origin.language))
    lines = [
        preferences.summary(digest, origin, ctx.asker),
        *await scheduling.zone_caveat(ctx, digest.zone),
    ]
    ctx.reply("\n".join(lines), buttons=preferences.buttons(digest, origin))


@handles(BriefTap)
async def choose_sections(ctx: JobContext, tap: BriefTap) -> None:
    origin, action = ctx.origin, tap.action
    if ctx.asker.role is Role.GUEST:
        return ctx.say("members_only")
    if action == "news":
        return await _send(ctx, SEND_NEWS)
    if action == "choose":
        return _show_switches(ctx, await _digest(ctx))
    named = [tap.section or action]
    wishes = Wishes(remove_sections=named) if action == "off" else Wishes(add_sections=named)
    try:
        digest = await preferences.change(ctx.resources, ctx.batch, origin, ctx.asker, wishes)
    except BadSchedule as error:
        return ctx.reply(error.explain(origin.language))
    _show_switches(ctx, digest, rewrites=origin.message_id)


def _show_switches(ctx: JobContext, digest: Schedule, rewrites: MessageId | None = None) -> None:
    language = ctx.origin.language
    hint = preferences.town_hint(sections.chosen(digest), day.town_of(digest, ctx.asker), language)
    words = "\n".join([text("digest_choose_sections", language), *hint])
    ctx.reply(words, buttons=preferences.switches(digest, language), rewrites=rewrites)


async def _digest(ctx: JobContext) -> Schedule:
    return await data.digest_for(ctx.store, ctx.origin, ctx.asker.person.zone(ctx.settings).key)


async def _send(ctx: JobContext, job: JobType[NoArguments]) -> None:
    if not await preferences.send_now(ctx.batch, ctx.origin, job):
        ctx.say("digest_busy")
    elif job is SEND_NEWS or sections.NEWS in sections.chosen(await _digest(ctx)):
        ctx.say("digest_started")


def _wishes(given: str) -> Wishes | None:
    word, rest = [*given.split(maxsplit=1), ""][:2]
    verbs: tuple[str, ...] = ("on", "off", "here", "chat", "time", "days", "topics", "feeds")
    verbs += ("sections", "add", "remove", "town")
    verb = next((one for one in verbs if means(f"digest_{one}", word.rstrip(":"))), None)
    match verb, rest.replace(", ", " ").split():
        case "on", _:
            return Wishes(on=True, time=rest or None)
        case "off", []:
            return Wishes(on=False)
        case "here" | "chat", _ if not rest or means("here", rest):
            return Wishes(here=True)
        case "time", [_, *_]:
            return Wishes(time=rest)
        case "days", [_, *_]:
            return Wishes(days=rest)
        case "topics", [_, *_]:
            return Wishes(topics=re.split(r"[,;\n]", rest))
        case "sections", [_, *_]:
            return Wishes(sections=[rest])
        case "add", [_, *_]:
            return Wishes(add_sections=[rest])
        case "remove", [_, *_]:
            return Wishes(remove_sections=[rest])
        case "town", [_, *_]:
            return Wishes(town=rest)
        case "feeds", [action, *named] if means("digest_remove", action):
            return Wishes(remove_feeds=named) if named else None
        case "feeds", [action, *named]:
            named = named if means("digest_add", action) else [action, *named]
            return Wishes(add_feeds=named) if named else None
    return Wishes(time=given) if given[0].isdecimal() else None
