"""Start research in the background, and share it out among specialists."""

from typing import Annotated

from pydantic import Field

from recado_core.identity.ids import background_conversation
from recado_features.research import ASSIGN, START, Asked, Assigned, findings
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, Pending, ToolError, tool

MOST_SPECIALISTS = 4
_Questions = Annotated[list[str], Field(min_length=1, max_length=MOST_SPECIALISTS)]


@tool(Colour.GREEN, safe_to_repeat=True)
async def research(ctx: ToolContext, question: str) -> str:
    """Research a broad question in the background. The person gets a cited report in minutes."""
    asked = Asked(request=ctx.request, provenance=ctx.provenance)
    START.post(ctx.batch, ctx.origin.conversation, ctx.origin, asked, question)
    return "Started. The report will come by itself: say so in a few words, and do nothing more."


@tool(Colour.GREEN, safe_to_repeat=True, internal=True)
async def delegate(ctx: ToolContext, questions: _Questions) -> str:
    """Have specialists research these in parallel. Each must make sense alone. Use it once."""
    board = await findings.load(ctx.store, ctx.turn)
    if board is None:
        findings.open_board(ctx.batch, ctx.turn, ctx.call, questions)
        for number, question in enumerate(questions):
            own = background_conversation(ctx.origin.audience, f"{ctx.turn}-{number}")
            assigned = Assigned(parent=ctx.turn, number=number, provenance=ctx.provenance)
            ASSIGN.post(ctx.batch, own, ctx.origin, assigned, question)
    elif board.call != ctx.call:
        raise ToolError("the specialists have already worked. Write the answer from their notes.")
    if board is None or len(board.findings) < len(board.questions):
        raise Pending("its specialists")
    for finding in board.findings.values():
        ctx.learned |= finding.provenance
    return board.notes()
