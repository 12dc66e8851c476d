"""A reminder's Done and Snooze buttons."""

from recado_core import clock
from recado_core.schedules import changes, wording
from recado_core.schedules.errors import BadSchedule
from recado_core.texts import text
from recado_workers.jobs import JobContext, handles
from recado_workers.scheduling import reminders


@handles("button.reminder")
async def answer(ctx: JobContext) -> None:
    origin, (action, _, wanted) = ctx.origin, ctx.job.text.partition(":")
    sent = await reminders.unanswered(ctx.desk.store, origin.audience)
    if (found := next((key for key, one in sent.items() if one.id == wanted), None)) is None:
        return ctx.say("button_outdated")
    if not (reminder := sent[found]).may_be_changed_by(ctx.asker):
        return ctx.say("schedule_not_yours")
    notice = text("reminder_done", origin.language, text=reminder.text)
    if action == "snooze":
        again = reminder.but(next_at=clock.now() + reminders.SNOOZE_MINUTES * 60)
        try:
            await changes.create(ctx.batch, again, origin)
        except BadSchedule as error:
            return ctx.reply(error.explain(origin.language))
        zone = ctx.asker.person.zone(ctx.desk.settings).key
        moment = wording.moment(again.next_at, zone, origin.language)
        notice = text("reminder_snoozed", origin.language, text=reminder.text, moment=moment)
    reminders.drop(ctx.batch, origin.audience, found)
    ctx.reply(notice, rewrites=origin.message_id)
