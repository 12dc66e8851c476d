"""A reminder's buttons: Done, and three lengths of snooze."""

from recado_core.errors import BadSchedule
from recado_core.process import clock
from recado_core.schedules import changes, kinds, wording
from recado_core.schedules.times import same_time_tomorrow
from recado_core.text.catalogue import text
from recado_features.schedules import log, reminding
from recado_features.schedules.sent_reminders import unanswered
from recado_features.schedules.taps import DoneForThemTap, ReminderTap
from recado_workers.runtime.jobs import JobContext, handles

_SNOOZES = {"snooze": reminding.SNOOZE_MINUTES * 60, "hour": 3600}


@handles(ReminderTap)
async def answer(ctx: JobContext, tap: ReminderTap) -> None:
    """Act on a reminder's button.

    In a group any member may have done the chore, so any can say so, under their own name.
    """
    origin, action, wanted = ctx.origin, tap.action, tap.reminder
    sent, zone = unanswered(origin.audience), ctx.asker.person.zone(ctx.settings)
    if (reminder := next((r for r in await sent.read(ctx.store) if r.id == wanted), None)) is None:
        return ctx.say("button_outdated")
    words, reminded = reminding.words_of(reminder), await log.get(ctx.store, wanted)
    if action == "done" and any(
        map(ctx.asker.may_change, (reminder.origin.account, reminder.for_account))
    ):
        key = "reminder_done" if origin.chat.private else "reminder_done_by"
        notice = text(key, origin.language, text=words, name=origin.name)
        if reminded:
            await reminding.note_done(ctx.batch, ctx.settings, reminded, origin)
    elif not kinds.may_change(ctx.asker, reminder):
        return ctx.say("schedule_not_yours")
    else:
        due = same_time_tomorrow(reminder.next_at, zone)
        due = clock.now() + _SNOOZES[action] if action in _SNOOZES else due
        try:
            await changes.create(ctx.batch, reminder.but(next_at=due), origin)
        except BadSchedule as error:
            return ctx.reply(error.explain(origin.language))
        if reminded:
            await reminding.stop_insisting(ctx.batch, reminded)
        moment = wording.soon(due, zone.key, origin.language)
        notice = text("reminder_snoozed", origin.language, text=words, moment=moment)
    await sent.drop(ctx.batch, lambda one: one.id == wanted, once=True)
    ctx.reply(notice, rewrites=origin.message_id)


@handles(DoneForThemTap)
async def done_for_them(ctx: JobContext, tap: DoneForThemTap) -> None:
    reminded = next((one for one in await log.within_reach(ctx) if one.id == tap.reminded), None)
    if reminded is None or not ctx.asker.may_change(reminded.to.account):
        return ctx.say("button_outdated")
    await reminding.note_done(ctx.batch, ctx.settings, reminded, ctx.origin)
    words, name = reminded.reminder.text, reminded.done_by or ctx.origin.name
    done = text("reminder_done_by", ctx.origin.language, text=words, name=name)
    ctx.reply(done, rewrites=ctx.origin.message_id)
