"""Bringing a reminder to one person, again until it is done, and telling others how it went."""

import hashlib
import time
from datetime import timedelta

from recado_core.identity import contacts, people
from recado_core.identity.ids import AccountId, new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.process import clock
from recado_core.schedules import stored, wording
from recado_core.schedules.recurrence import Pace, day_of
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.collection import Scope
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, text
from recado_core.transcript import Mark
from recado_features.household.door import Door, DoorClosed, quoted
from recado_features.schedules import AGAIN, log
from recado_features.schedules.duty import Duty, Insisting, Named
from recado_features.schedules.log import Reminded
from recado_features.schedules.sent_reminders import unanswered
from recado_features.schedules.taps import DoneForThemTap, ReminderTap
from recado_workers.turns import tasks

SNOOZE_MINUTES = 10
_LATE_SECONDS = 30
_OCCASION = "[A reminder came due, and was sent. Set it again only if you are asked to.]"


def words_of(reminder: Schedule) -> str:
    return f"{reminder.for_name}: {reminder.text}" if reminder.for_name else reminder.text


async def door_to(
    batch: Batch, settings: Settings, origin: Origin, account: AccountId | None
) -> Door | None:
    """Give the door from a reminder's creator, or None if it stays in its own chat."""
    if account is None or not origin.chat.private:
        return None
    person = await people.by_account(batch.store, account)
    if person and origin.account in person.accounts:
        return None
    return await Door.between(batch, settings, origin.account, account)


async def remind(
    batch: Batch, settings: Settings, reminder: Schedule, to: Named, due: float
) -> None:
    """Send a reminder to one person. Raises `DoorClosed`, having added nothing to the batch."""
    duty = Duty.model_validate(reminder.details)
    way = await door_to(batch, settings, reminder.origin, to.account)
    # A snoozed one has the id under which it went out.
    earlier = await log.get(batch.store, reminder.id)
    reminded = Reminded(id=new_id("s"), reminder=reminder, to=to, at=clock.now())
    reminded = earlier.but(times=earlier.times + 1) if earlier else reminded
    is_own_words = Mark.UNTRUSTED not in reminder.provenance.marks
    if way and duty.is_simple:
        await way.send(
            reminder.text, is_reminder=True, about=reminded.id, is_own_words=is_own_words
        )
        log.save(batch, reminded)
        return
    sent = reminder.but(
        id=reminded.id, cron=None, pace=Pace(), local_time=False, paused=None, revision=None
    ).with_details(Duty(insist_seconds=duty.insist_seconds, escalate_to=duty.escalate_to))
    if way:
        sent = sent.but(
            origin=await way.way_in(),
            for_name="",
            for_account=None,
            zone=way.receiver.person.zone(settings).key,
            provenance=await way.provenance(is_own_words=is_own_words),
        )
        message: str = text(
            "door_reminder", sent.origin.language, name=way.sender.name, text=quoted(sent.text)
        )
    else:
        is_theirs = reminder.origin.chat.private and to.account is not None
        if duty.rota or duty.together:
            sent = sent.but(
                for_name="" if is_theirs else to.name, for_account=None if is_theirs else to.account
            )
        message = text("reminder", sent.origin.language, text=words_of(sent))
    language = sent.origin.language
    if duty.rota:
        message += "\n" + text("duty_whose_turn", language, name=to.name)
    if clock.now() - due > _LATE_SECONDS:
        message += "\n\n" + text(
            "reminder_late", language, moment=wording.soon(due, sent.zone, language)
        )
    origin = show(batch, sent, message)
    tasks.add_to_history(batch, origin, _OCCASION, f"⏰ {words_of(sent)}", sent.provenance)
    unanswered(origin.audience).push(batch, sent)
    log.save(batch, reminded)
    if duty.insist_seconds:
        await _insist(batch, reminded, sent, duty.insist_seconds)


def show(batch: Batch, sent: Schedule, message: str, reminded: str | None = None) -> Origin:
    """Put a reminder in its chat, with its buttons."""
    origin = sent.origin.but(at=time.time())

    def button(action: str) -> Button:
        words = label(f"reminder_button_{action}", origin.language, minutes=SNOOZE_MINUTES)
        return ReminderTap(action=action, reminder=reminded or sent.id).button(words)

    buttons = [[button("done"), button("snooze")], [button("hour"), button("tomorrow")]]
    whose = sent.for_account if sent.for_name else origin.account
    notifies = (whose,) if whose and not origin.chat.private else ()
    if whose != origin.account:  # a reply would notify whoever set it
        origin = origin.but(message_id=None)
    outbox.reply(batch, origin, message, buttons=buttons, notifies=notifies)
    return origin


def _again_id(reminded: Reminded) -> str:
    """The same for each time that one reminder goes to one person, so only the last insists."""
    pair = f"{reminded.reminder.id} {reminded.to.account or reminded.to.name}"
    return "s" + hashlib.sha256(pair.encode()).hexdigest()[:16]


async def _insist(batch: Batch, reminded: Reminded, sent: Schedule, seconds: float) -> None:
    earlier = await stored.get(batch.store, _again_id(reminded))
    last = day_of(clock.now(), sent.zone) + timedelta(days=log.KEPT_DAYS - 1)
    again = sent.but(
        id=_again_id(reminded),
        kind=AGAIN.name,
        pace=Pace(seconds=seconds, last=last),
        next_at=clock.now() + seconds,
        revision=earlier.revision if earlier else None,
    )
    stored.save(batch, again.with_details(Insisting(sent=reminded.id)))


async def stop_insisting(batch: Batch, reminded: Reminded) -> None:
    again = await stored.get(batch.store, _again_id(reminded))
    if again and AGAIN.details(again).sent == reminded.id:
        stored.remove(batch, again)


async def stop_insisting_on(scope: Scope, reminder: str) -> None:
    """End the repeats of a reminder that is removed."""
    for sent in await log.within_reach(scope):
        if sent.reminder.id == reminder:
            await stop_insisting(scope.batch, sent)


async def way_to(batch: Batch, settings: Settings, origin: Origin, one: Named) -> Origin | None:
    """Find where someone hears about a reminder: in its group, or in private if they agreed."""
    try:
        way = await door_to(batch, settings, origin, one.account)
        if way:
            return await way.way_in()
    except DoorClosed:
        return None
    if not origin.chat.private:
        return origin.but(message_id=None)
    # Its creator may have been linked or unlinked since.
    person = await people.by_account(batch.store, origin.account)
    is_member = person and people.role_of(person, settings)
    return await contacts.reach(batch.store, settings, person) if person and is_member else None


async def tell_others(batch: Batch, settings: Settings, reminded: Reminded) -> list[str]:
    """Say that it is still open to those who are to know. Gives the names of any out of reach."""
    missed = []
    for one in reminded.duty.escalate_to:
        if (to := await way_to(batch, settings, reminded.reminder.origin, one)) is None:
            missed.append(one.name)
            continue
        moment = wording.soon(reminded.at, reminded.reminder.zone, to.language)
        words = quoted(reminded.reminder.text)
        notice = text(
            "duty_not_done", to.language, name=reminded.to.name, moment=moment, text=words
        )
        done = DoneForThemTap(reminded=reminded.id).button(
            label("reminder_button_done", to.language)
        )
        notifies = (one.account,) if one.account and not to.chat.private else ()
        outbox.reply(batch, to, notice, buttons=[[done]], notifies=notifies)
    return missed


async def note_done(
    batch: Batch, settings: Settings, reminded: Reminded, by: Origin, *, tell_creator: bool = True
) -> None:
    """Record who did it and when, and tell those who are waiting to hear."""
    if reminded.done_at:
        return
    log.save(batch, reminded.but(done_by=by.name, done_at=clock.now()))
    await stop_insisting(batch, reminded)
    origin = reminded.reminder.origin
    waiting = [Named(name=origin.name, account=origin.account)] if tell_creator else []
    waiting += reminded.duty.escalate_to if reminded.told_others else ()
    found = [await way_to(batch, settings, origin, one) for one in waiting]
    for to in {to.audience: to for to in found if to and to.audience != by.audience}.values():
        notice = text("message_done_by", to.language, name=by.name, text=reminded.reminder.text)
        outbox.reply(batch, to, notice, silent=not reminded.told_others)
