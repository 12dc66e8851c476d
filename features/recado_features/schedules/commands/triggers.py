"""The button that revokes a trigger's URL and gives it another."""

from recado_core.oversight import audit
from recado_core.schedules import kinds, stored
from recado_features.schedules import triggers
from recado_features.schedules.taps import TriggerTap
from recado_features.schedules.visible import Schedules
from recado_workers.runtime.jobs import JobContext, handles


@handles(TriggerTap)
async def renew(ctx: JobContext, tap: TriggerTap) -> None:
    trigger = await ctx.data(Schedules).get(tap.trigger)
    if trigger is None or trigger.kind != triggers.TRIGGER.name:
        return ctx.say("schedule_gone")
    if not kinds.may_change(ctx.asker, trigger):
        return ctx.say("schedule_not_yours")
    trigger, url = triggers.with_new_address(trigger, ctx.settings)
    if not await triggers.show_address(ctx, trigger, url):
        return ctx.say("private_only")
    stored.save(ctx.batch, trigger)
    audit.note(ctx.batch, ctx.origin, "settings", "trigger renewed", trigger.id)
    ctx.say("trigger_revoked")
