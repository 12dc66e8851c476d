"""A reminder's Done and Snooze buttons."""

from recado_core.handlers import Pressed
from recado_core.process import clock
from recado_core.schedules import changes, wording
from recado_core.schedules.errors import BadSchedule
from recado_core.text.catalogue import text
from recado_features.reminders import jobs
from recado_features.reminders.data import unanswered
from recado_workers.runtime.jobs import JobContext, handles


@handles(Pressed("reminder"))
async def answer(ctx: JobContext) -> None:
    origin, (action, _, wanted) = ctx.origin, ctx.job.text.partition(":")
    sent = unanswered(origin.audience)
    if (reminder := next((r for r in await sent.read(ctx.store) if r.id == wanted), None)) is None:
        return ctx.say("button_outdated")
    if not reminder.may_be_changed_by(ctx.asker):
        return ctx.say("schedule_not_yours")
    notice = text("reminder_done", origin.language, text=reminder.text)
    if action == "snooze":
        again = reminder.but(next_at=clock.now() + jobs.SNOOZE_MINUTES * 60)
        try:
            await changes.create(ctx.batch, again, origin)
        except BadSchedule as error:
            return ctx.reply(error.explain(origin.language))
        zone = ctx.asker.person.zone(ctx.settings).key
        moment = wording.moment(again.next_at, zone, origin.language)
        notice = text("reminder_snoozed", origin.language, text=reminder.text, moment=moment)
    await sent.drop(ctx.batch, lambda one: one.id == wanted, once=True)
    ctx.reply(notice, rewrites=origin.message_id)
