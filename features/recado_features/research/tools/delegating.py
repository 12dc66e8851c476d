"""Start research in the background, and share it out among specialists."""

import time
from typing import Annotated

from pydantic import Field

from recado_core.identity.ids import background_conversation
from recado_core.mailbox.receipts import Receipt
from recado_features.research import ASSIGN, START, Assigned, ResearchRequest, board
from recado_features.research.board import Board, Round
from recado_features.research.settings import ResearchSettings
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, Effect, Pending, ToolError, tool

MOST_SPECIALISTS = 4
_FEWEST_STEPS = 3
_Questions = Annotated[list[str], Field(min_length=1, max_length=MOST_SPECIALISTS)]


@tool(Colour.GREEN, effect=Effect.ADDS, safe_to_repeat=True)
async def research(ctx: ToolContext, question: str) -> Done:
    """Research a broad question in the background. The person gets a cited report in minutes."""
    asked = ResearchRequest(request="", provenance=ctx.provenance)
    START.post(ctx.batch, ctx.origin.conversation, ctx.origin, asked, question)
    return Done("Started. The report will come by itself.", Receipt())  # its progress is shown


@tool(Colour.GREEN, safe_to_repeat=True, offer=Availability(internal=True))
async def delegate(ctx: ToolContext, questions: _Questions) -> str:
    """Have specialists research these in parallel. Each must make sense alone."""
    shared = await board.load(ctx.store, ctx.turn) or Board()
    if (own := next((one for one in shared.rounds if one.call == ctx.call), None)) is None:
        _open(ctx, shared, questions)
    if own is None or len(shared.notes) < len(shared.questions):
        raise Pending("its specialists")
    for notes in shared.notes.values():
        ctx.learned |= notes.provenance
    return shared.written(own.first)


def _open(ctx: ToolContext, shared: Board, questions: list[str]) -> None:
    opened = _next_round(ctx, shared, len(questions))
    # Two calls in one reply would both open a round.
    ctx.batch.require("HGET", board.key(ctx.turn), "questions", equals=shared.stored_questions)
    board.open_round(ctx.batch, ctx.turn, [*shared.rounds, opened], shared.questions + questions)
    for number, question in enumerate(questions, opened.first):
        own = background_conversation(ctx.origin.audience, f"{ctx.turn}-{number}")
        assigned = Assigned(parent=ctx.turn, number=number, provenance=ctx.provenance)
        ASSIGN.post(ctx.batch, own, ctx.origin, assigned, question)


def _next_round(ctx: ToolContext, shared: Board, count: int) -> Round:
    """A second round has only the calls, the money and the time that the first one left."""
    limits, used = ctx.settings.section(ResearchSettings), shared.notes.values()
    steps, usd = limits.research_steps, limits.research_usd / MOST_SPECIALISTS
    if not shared.rounds:
        return Round(
            call=ctx.call, steps=steps, usd=usd, until=time.time() + limits.research_seconds
        )
    if len(used) < len(shared.questions):
        raise ToolError("put all of a round's questions in one call.")
    steps = min(steps, (steps * MOST_SPECIALISTS - sum(one.steps for one in used)) // count)
    usd = min(usd, (limits.research_usd - sum(one.usd for one in used)) / count)
    until = shared.rounds[0].until or 0
    if len(shared.rounds) > 1 or steps < _FEWEST_STEPS or usd <= 0 or until < time.time():
        raise ToolError("no further round is possible. Write the answer, and say what is open.")
    return Round(call=ctx.call, first=len(shared.questions), steps=steps, usd=usd, until=until)
