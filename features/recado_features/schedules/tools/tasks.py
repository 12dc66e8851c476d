"""Scheduling a prompt."""

from recado_core.people import Role
from recado_core.schedules.timing import Timing
from recado_features.schedules import TASK, scheduling
from recado_features.schedules.scheduling import nothing_to_report
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool

__all__ = ["nothing_to_report", "schedule_task"]


@tool(
    Colour.GREEN,
    effect=Effect.ADDS,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
    offer=Availability(everyday=True, schedules=True),
)
async def schedule_task(
    ctx: ToolContext,
    prompt: str,
    cron: str = "",
    quiet: bool = False,
    at: str = "",
    in_seconds: float = 0,
    every: str = "",
    start: str = "",
    until: str = "",
) -> Done:
    """Run a prompt later and send its answer here: once, with `at` or `in_seconds`, or repeating,
    as repeat_reminder does. It will not see this conversation, so it must make sense alone.
    `quiet` is for "tell me only if": a run with no news sends nothing."""
    if not (cron or at or in_seconds or every):
        raise ToolError("give cron, every, at or in_seconds.")
    timing = Timing(cron=cron, at=at, in_seconds=in_seconds, every=every, start=start, until=until)
    with scheduling.refusals_explained():
        task = scheduling.drafted(ctx, TASK, prompt, quiet=quiet)
        return await scheduling.save(ctx, scheduling.timed(ctx, task, timing))
