"""Choosing how much of one's own calendars the household sees."""

from typing import Literal

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_features.calendar import sharing
from recado_features.calendar.data import Level
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Colour, Tool, ToolError, tool


async def _assess(ctx: ToolContext, one: Tool, level: str) -> Tool:
    """With others' text in view, showing more waits for a tap."""
    return one if level == Level.NONE else one.outward()


async def _plan(ctx: ToolContext, level: str) -> Question:
    return Question(
        title=ctx.label("call_share_calendar"), detail=ctx.label(f"calendar_level_{level}")
    )


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="calendar",
    assess=_assess,
    asking=Asking(plan=_plan),
)
async def share_calendar(ctx: ToolContext, level: Literal["none", "busy", "details"]) -> Done:
    """Set what the household sees of this person's own calendars."""
    if ctx.asker.home is None:
        raise ToolError("they have no household here. They can start one with /household.")
    return Done("Saved.", Receipt(text=await sharing.set_level(ctx, ctx.asker.home, Level(level))))
