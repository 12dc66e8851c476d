"""Sending a reminder, and today's for the morning brief."""

import time
from datetime import datetime

from recado_core.brief import Day, supplies
from recado_core.identity.ids import new_id
from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules import wording
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import literal, shorten
from recado_features.household.door import Door, DoorClosed
from recado_features.schedules import REMINDER, TODAY
from recado_features.schedules.sent_reminders import unanswered
from recado_features.schedules.taps import ReminderTap
from recado_features.schedules.visible import Schedules
from recado_workers.runtime.jobs import JobContext
from recado_workers.runtime.scheduler import sends
from recado_workers.turns import tasks

SNOOZE_MINUTES = 10
_LATE_SECONDS = 30
_OCCASION = "[A reminder came due, and was sent. Set it again only if you are asked to.]"


def words_of(reminder: Schedule) -> str:
    return f"{reminder.for_name}: {reminder.text}" if reminder.for_name else reminder.text


@sends(REMINDER)
async def send(batch: Batch, settings: Settings, reminder: Schedule, due: float) -> bool:
    if reminder.crosses:
        return await _pass_on(batch, settings, reminder)
    origin, language = reminder.origin.but(at=time.time()), reminder.origin.language
    sent = reminder.but(
        id=new_id("s"), cron=None, pace=Pace(), local_time=False, paused=None, revision=None
    )
    message: str = text("reminder", language, text=words_of(reminder))
    if clock.now() - due > _LATE_SECONDS:
        moment = wording.soon(due, reminder.zone, language)
        message += "\n\n" + text("reminder_late", language, moment=moment)
    buttons = [
        [
            ReminderTap(action=action, reminder=sent.id).button(
                label(f"reminder_button_{action}", language, minutes=SNOOZE_MINUTES)
            )
            for action in row
        ]
        for row in (("done", "snooze"), ("hour", "tomorrow"))
    ]
    whose = reminder.for_account if reminder.for_name else origin.account
    notifies = (whose,) if whose and not origin.chat.private else ()
    if whose != origin.account:  # a reply would notify whoever set it
        origin = origin.but(message_id=None)
    outbox.reply(batch, origin, message, buttons=buttons, notifies=notifies)
    tasks.add_to_history(batch, origin, _OCCASION, f"⏰ {words_of(reminder)}", reminder.provenance)
    unanswered(origin.audience).push(batch, sent)
    return True


async def _pass_on(batch: Batch, settings: Settings, reminder: Schedule) -> bool:
    origin = reminder.origin
    try:
        door = await Door.between(batch, settings, origin.account, str(reminder.for_account))
        await door.send(reminder.text, is_reminder=True)
    except DoorClosed as refusal:
        values = {"text": shorten(reminder.text, 80), "reason": refusal.explain(origin.language)}
        outbox.reply(batch, origin, text("reminder_not_passed_on", origin.language, **values))
        return False
    return True


@supplies(TODAY)
async def today(ctx: JobContext, day: Day) -> list[str]:
    return [
        literal(
            f"{datetime.fromtimestamp(one.next_at, day.zone):%H:%M} {shorten(words_of(one), 80)}"
        )
        for one in await ctx.data(Schedules).all()
        if one.kind == REMINDER.name and not one.paused and one.next_at < day.end.timestamp()
    ]
