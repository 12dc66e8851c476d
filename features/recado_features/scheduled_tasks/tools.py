"""Scheduling a prompt."""

from recado_core.identity.people import Role
from recado_core.schedules.cron import parse_cron
from recado_features.scheduled_tasks import TASK
from recado_tools import scheduling
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, tool


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="schedules", schedules=True)
async def schedule_task(ctx: ToolContext, prompt: str, cron: str) -> str:
    """Run a prompt on a five-field cron schedule, in the person's zone, and send its answer here.
    It will not see this conversation, so it must make sense alone."""
    with scheduling.refusals_explained():
        return await scheduling.save(ctx, TASK, prompt, cron=parse_cron(cron), show_text=True)
