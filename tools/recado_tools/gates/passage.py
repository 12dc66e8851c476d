"""A call's passage through the gates. Every call, from any kind of turn, comes this way."""

import json
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import redis

from recado_core.mailbox.later import Later
from recado_core.oversight.approvals import Question
from recado_core.storage.collection import Full
from recado_core.storage.lease import LeaseLost
from recado_core.transcript import Mark, Provenance, ToolCall
from recado_memory.trimming import clip
from recado_tools.context import ToolContext
from recado_tools.gates import monitor, rule_of_two, rules
from recado_tools.gates.judge import Consult, judge
from recado_tools.gates.monitor import PastCall
from recado_tools.tool import Colour, Pending, Tool, ToolError
from recado_tools.workspace.snapshots import guarding

log = logging.getLogger(__name__)

LONGEST_RESULT = 24_000


@dataclass(frozen=True)
class Situation:
    """What the gates need to know about the run that a call is part of."""

    request: str  # the person's own words
    run: Sequence[PastCall]
    approved: bool  # this very call
    edits_allowed: bool
    consult: Consult
    # Awaited just before the effect, with how the call passed. It raises if it must not happen.
    starting: Callable[[str], Awaitable[None]]


@dataclass(frozen=True)
class Result:
    content: str
    failed: bool = False


async def call_tool(
    ctx: ToolContext, call: ToolCall, now: Situation
) -> Result | Question | Pending:
    """Check a call and run it, or return what it must wait for.

    An approved call is checked again, since rights and files can change while it waits.
    """
    try:
        tool, arguments = await rules.check(ctx, call)
        monitor.check(now.run, call)
        if tool.assess:
            tool = await tool.assess(ctx, tool, **arguments)
        question = await _plan(ctx, tool, arguments)
        if not now.approved and (notes := await _reasons_to_ask(ctx, tool, arguments, now)):
            return question.but(
                notes=(*notes, *question.notes, *await guarding.caveats(ctx, tool, arguments))
            )
        green = tool.colour is Colour.GREEN
        passed = "approved" if now.approved else "passed the rules" if green else "passed the judge"
        async with guarding.undoable(ctx, tool, arguments):
            await now.starting(passed)
            ctx.learned |= Provenance(marks=tool.marks - {Mark.OUTWARD})
            content = _fitted(ctx, await tool.function(ctx, **arguments))
        if tool.vouches:
            ctx.learned |= rule_of_two.found_in(content, ctx.provenance)
        return Result(content)
    except Pending as pending:
        return pending
    except (ToolError, Full) as error:
        return Result(f"Error: {_fitted(ctx, str(error))}", failed=True)
    except (LeaseLost, Later, redis.RedisError):
        raise  # the turn cannot go on here and now, and resumes from its journal
    except OSError as error:
        return Result(f"Error: {error.strerror or error}", failed=True)
    except Exception as error:
        log.exception("The tool %s failed", call.name)
        return Result(f"Error: the tool failed ({type(error).__name__}).", failed=True)


def _fitted(ctx: ToolContext, result: str) -> str:
    """Secrets go first: half of one could no longer be found."""
    return clip(ctx.resources.redact(result), LONGEST_RESULT)


async def _plan(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> Question:
    if tool.plan:
        return await tool.plan(ctx, **arguments)
    detail = json.dumps(arguments, indent=1, ensure_ascii=False, default=str)
    return Question(title=ctx.label("ask_tool", tool=tool.name), detail=detail, syntax="json")


async def _reasons_to_ask(
    ctx: ToolContext, tool: Tool, arguments: dict[str, Any], now: Situation
) -> list[str]:
    """The card's lines: why it asks, and the judge's note. Empty if the call may run unasked."""
    outward = rule_of_two.is_outward(tool, arguments, ctx.provenance)
    why = "why_rule_of_two" if outward and rule_of_two.applies(tool, ctx.provenance) else None
    why = why or monitor.concern(now.run, tool, outward=outward) or _by_default(ctx, tool, now)
    if tool.colour is Colour.GREEN or (why and tool.colour is Colour.YELLOW):
        return [ctx.label(why)] if why else []
    opinion = await judge(now.consult, now.request, tool, arguments)
    if not why and opinion.passes:
        return []
    why = why or ("why_judge_failed" if opinion.note is None else "why_judge")
    return [ctx.label(why), *([ctx.label("judge_note", note=opinion.note)] if opinion.note else [])]


def _by_default(ctx: ToolContext, tool: Tool, now: Situation) -> str | None:
    if tool.colour is Colour.RED:
        return "why_red" if tool.asks(ctx.settings) else None
    writes = tool.colour is Colour.YELLOW and tool.changes_files
    return "why_write" if writes and ctx.settings.approve_writes and not now.edits_allowed else None
