"""Setting reminders."""

from datetime import datetime

from recado_core.process import clock
from recado_core.schedules import wording
from recado_core.schedules.cron import parse_cron
from recado_core.schedules.times import parse_moment
from recado_features.reminders import REMINDER
from recado_tools import scheduling
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, ToolError, tool

_FURTHEST_YEARS = 20


@tool(Colour.GREEN, safe_to_repeat=True, schedules=True)
async def set_reminder(
    ctx: ToolContext, text: str, in_seconds: float | None = None, at: str | None = None
) -> str:
    """Send `text` to this chat once, later. `at` is local: 2030-01-31 09:00."""
    now, zone = clock.now(), ctx.asker.person.zone(ctx.settings)
    if bool(in_seconds) == bool(at):
        raise ToolError("give either in_seconds or at.")
    with scheduling.refusals_explained():
        due, local_time = now + (in_seconds or 0), False
        if at:
            moment = parse_moment(at, datetime.fromtimestamp(now, zone))
            # Models often add the person's own offset. Any other names a moment elsewhere.
            local_time = moment.utcoffset() == moment.replace(tzinfo=zone).utcoffset()
            due = moment.timestamp()
        if due <= now:
            raise ToolError(f"that time has passed. It is {wording.moment(now, zone.key, 'en')}.")
        if not due < now + _FURTHEST_YEARS * 365.25 * 86_400:
            raise ToolError(f"a reminder can be at most {_FURTHEST_YEARS} years ahead.")
        return await scheduling.save(ctx, REMINDER, text, at=due, local_time=local_time)


@tool(Colour.GREEN, safe_to_repeat=True, family="schedules", schedules=True)
async def repeat_reminder(ctx: ToolContext, text: str, cron: str) -> str:
    """Send `text` to this chat on a five-field cron schedule, in the person's zone."""
    with scheduling.refusals_explained():
        return await scheduling.save(ctx, REMINDER, text, cron=parse_cron(cron))
