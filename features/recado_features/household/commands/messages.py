"""/tell, and the buttons under a request to write and under a message."""

from recado_core.handlers import NoArguments
from recado_core.identity import people
from recado_core.identity.ids import new_id
from recado_core.mailbox import inbox
from recado_core.process import clock
from recado_core.schedules import wording
from recado_core.schedules.times import same_time_tomorrow
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_features.household import AGAIN, TELL, members
from recado_features.household.door import Door, DoorClosed, LetterDone, letter_done
from recado_features.household.letters import (
    CONSENTS,
    RECEIVED,
    ConsentState,
    Letter,
    LetterTap,
    SenderTap,
)
from recado_features.household.wording import send_to_all
from recado_workers.runtime.jobs import JobContext, handles

_LONGEST_NAME = 6  # words
_SENDERS_SHOWN = 20


@handles(TELL)
async def tell(ctx: JobContext) -> None:
    """Answer `/tell Bea dinner is ready`. No model is involved, so it never needs a tap."""
    if not ctx.job.text.strip():
        return await _show_senders(ctx)
    name, words = _nicknamed(ctx) or _split(
        await members.everyone(ctx.store, ctx.settings), ctx.job.text
    )
    try:
        doors = await Door.to_all(ctx.batch, ctx.settings, ctx.origin, name)
        ctx.reply((await send_to_all(doors, words, ctx.origin.language, is_own_words=True))[0])
    except DoorClosed as refusal:
        ctx.reply(refusal.explain(ctx.origin.language))


def _nicknamed(ctx: JobContext) -> tuple[str, str] | None:
    """Split off a nickname of several words, such as "the kids"."""
    nicknames = (
        [n for one in ctx.asker.home.household.residents for n in one.also_called]
        if ctx.asker.home
        else []
    )
    for count in range(_LONGEST_NAME, 1, -1):
        *first, rest = ctx.job.text.split(None, count)
        name = " ".join(first).rstrip(":,")
        if len(first) == count and (members.is_everyone(name) or members.is_among(name, nicknames)):
            return name, rest
    return None


def _split(known: list[members.Member], typed: str) -> tuple[str, str]:
    """The name is the longest beginning that fits someone, and it ends at a colon or a comma."""
    parts, length = typed.split(), 1
    for count in range(2, min(len(parts), _LONGEST_NAME) + 1):
        name = " ".join(parts[:count])
        grows = len({*members.words_of(name)}) > len({*members.words_of(" ".join(parts[:length]))})
        if parts[length - 1][-1] in ":," or not (grows and members.matching(known, name)):
            break
        length = count
    return " ".join(parts[:length]).rstrip(":,"), "".join(typed.split(None, length)[length:])


async def _show_senders(ctx: JobContext) -> None:
    language, rows = ctx.origin.language, {}
    known = await members.everyone(ctx.store, ctx.settings)
    for consent in await ctx.data(CONSENTS).all():
        for sender in (one for one in known if consent.sender in one.person.accounts):
            agreed = consent.standing is ConsentState.AGREED
            key, action = ("mute", "decline") if agreed else ("unmute", "accept")
            words = label(f"door_button_{key}", language, name=shorten(sender.name, 30))
            rows[sender.name] = [SenderTap(action=action, person=sender.person.id).button(words)]
    ctx.reply(text("tell_usage", language), buttons=list(rows.values())[:_SENDERS_SHOWN])


async def _door_from(ctx: JobContext, sender: str) -> Door | None:
    try:
        return await Door.between(ctx.batch, ctx.settings, sender, ctx.origin.account)
    except DoorClosed as refusal:
        ctx.reply(refusal.explain(ctx.origin.language))
        return None


@handles(SenderTap)
async def decide(ctx: JobContext, tap: SenderTap) -> None:
    action, sender = tap.action, await people.get(ctx.store, tap.person)
    if sender is None or not ctx.origin.chat.private:
        return ctx.say("sender_outdated")
    if door := await _door_from(ctx, sender.accounts[0]):
        key = "sender_accepted" if action == "accept" else "sender_muted"
        notice = text(key, ctx.origin.language, name=door.sender.name)
        ctx.reply(notice, rewrites=ctx.origin.message_id)
        await door.decide(agreed=action == "accept")


@handles(LetterTap)
async def answer(ctx: JobContext, tap: LetterTap) -> None:
    action, language = tap.action, ctx.origin.language
    if (letter := await ctx.data(RECEIVED).get(tap.letter)) is None:
        return ctx.say("button_outdated")
    if (door := await _door_from(ctx, letter.sender)) is None:
        return
    if action == "mute":
        await door.decide(agreed=False)
        return ctx.say("sender_muted", name=door.sender.name)
    ctx.data(RECEIVED).remove(letter)  # so that a second tap does nothing
    if action == "done":
        note: str = text("message_done", language)
        await letter_done.fire(LetterDone(ctx, letter))
        if await door.back.standing() is not ConsentState.MUTED:
            await door.tell_sender("message_done_by", text=shorten(RECEIVED.wording(letter), 200))
    else:
        note = _snooze(ctx, letter, action)
    ctx.reply(f"{door.worded(letter, language)}\n\n{note}", rewrites=ctx.origin.message_id)


def _snooze(ctx: JobContext, letter: Letter, length: str) -> str:
    zone, now, language = ctx.asker.person.zone(ctx.settings), clock.now(), ctx.origin.language
    due = now + 3600 if length == "hour" else same_time_tomorrow(letter.at, zone)
    again = ctx.data(RECEIVED).put(letter.but(id=new_id(), revision=""))
    job = AGAIN.job(ctx.origin, NoArguments(), again.id)
    inbox.post_later(ctx.batch, ctx.locked.conversation, job, due - now)
    return text("message_snoozed", language, moment=wording.soon(due, zone.key, language))
