"""A call's passage through the gates. Every call, from any kind of turn, comes this way."""

import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import redis

from recado_core.identity.people import Role
from recado_core.mailbox.later import Later
from recado_core.oversight import audit, standing
from recado_core.oversight.approvals import Question
from recado_core.oversight.standing import Permission
from recado_core.storage.collection import Full
from recado_core.storage.lease import LeaseLost
from recado_core.text.catalogue import FALLBACK
from recado_core.transcript import Mark, Provenance, ToolCall
from recado_memory.trimming import clip
from recado_tools import sentences
from recado_tools.context import ToolContext
from recado_tools.gates import monitor, rule_of_two, rules, sites
from recado_tools.gates.judge import Consult, judge
from recado_tools.gates.monitor import PastCall
from recado_tools.tool import Colour, Pending, Tool, ToolError
from recado_tools.workspace import foreign_files
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots import guarding

log = logging.getLogger(__name__)

LONGEST_RESULT = 24_000
_LONGEST_DICTATED = 2000
_BEFOREHAND = "was allowed beforehand"


@dataclass(frozen=True)
class Situation:
    """What the gates need to know about the run that a call is part of."""

    request: str  # the person's own words
    run: Sequence[PastCall]
    approved: bool  # this very call
    stands: bool  # and they asked for that to stand
    allowed: Collection[str]  # for the rest of the run, by `Question.allows`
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
        if tool.always_asks and not now.approved:
            return question.but(permission=None, can_allow=False)
        colour = "the rules" if tool.colour is Colour.GREEN else "the judge"
        passed = "approved" if now.approved else f"passed {colour}"
        if not now.approved and await _is_allowed(ctx, tool, arguments, question, now):
            passed = _BEFOREHAND
        elif not now.approved and (notes := await _reasons_to_ask(ctx, tool, arguments, now)):
            caveats = await guarding.caveats(ctx, tool, arguments)
            question = question.but(notes=(*notes, *question.notes, *caveats))
            return question.but(permission=None) if caveats and tool.changes_files else question
        if now.stands and question.permission:
            await _make_stand(ctx, question.permission)
        if Mark.PRIVATE in tool.marks:
            ctx.foreign_files = await foreign_files.of(ctx.store, ctx.origin.audience)
        unseen = passed == _BEFOREHAND and tool.changes_files
        async with guarding.undoable(ctx, tool, arguments), _marking(ctx, arguments, unseen):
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
        question = await tool.plan(ctx, **arguments)
    else:
        said = sentences.sentence(tool, arguments, ctx.origin.language)
        detail = "\n".join(tool.opens(**arguments)) if tool.opens else sentences.in_full(arguments)
        question = Question(title=ctx.label("ask_tool", sentence=said), detail=detail)
    if ctx.asker.role is Role.GUEST:
        return question.but(permission=None)
    site = sites.permission_for(tool, arguments, ctx.provenance)
    return question.but(permission=site) if site and tool.colour is Colour.GREEN else question


async def _is_allowed(
    ctx: ToolContext, tool: Tool, arguments: dict[str, Any], question: Question, now: Situation
) -> bool:
    """By an earlier tap. That never covers what follows a denial, or what cannot be undone."""
    covered = question.can_allow and question.allows in now.allowed
    if question.permission and not covered:
        covered = any(one.permission == question.permission for one in await standing.of_asker(ctx))
    if not covered or any(past.denied for past in now.run):
        return False
    return not await guarding.caveats(ctx, tool, arguments)


async def _make_stand(ctx: ToolContext, permission: Permission) -> None:
    """In a batch of its own, so that it stands even if this call fails."""
    if all(one.permission != permission for one in await standing.of_asker(ctx)):
        own = replace(ctx, batch=ctx.lease.batch())
        await own.data(standing.STANDING).add(standing.Standing(permission=permission))
        audit.note(own.batch, ctx.origin, "approval", "made to stand", permission.wording(FALLBACK))
        await own.batch.commit()


@contextlib.asynccontextmanager
async def _marking(
    ctx: ToolContext, arguments: dict[str, Any], unseen: bool
) -> AsyncIterator[None]:
    """Keep track of the files that a third party's text may reach with no one looking."""
    path, began = arguments.get("path"), time.time() - 0.02  # files' clocks are coarser
    if unseen and path and Mark.UNTRUSTED in ctx.provenance.marks:
        written = " ".join(str(value) for name, value in arguments.items() if name != "path")
        if len(written) > _LONGEST_DICTATED or not ctx.is_their_words(written):
            await foreign_files.note(ctx, [Reach.of(ctx).resolve(path)])
    try:
        yield
    finally:
        if unseen and not path and Mark.UNTRUSTED in (ctx.provenance | ctx.learned).marks:
            await foreign_files.note(ctx, await foreign_files.changed_since(ctx, began))


async def _reasons_to_ask(
    ctx: ToolContext, tool: Tool, arguments: dict[str, Any], now: Situation
) -> list[str]:
    """The card's lines: why it asks, and the judge's note. Empty if the call may run unasked."""
    outward = rule_of_two.is_outward(tool, arguments, ctx.provenance)
    why = "why_rule_of_two" if outward and rule_of_two.applies(tool, ctx.provenance) else None
    why = why or monitor.concern(now.run, tool, outward=outward) or _by_default(ctx, tool)
    if tool.colour is Colour.GREEN or (why and tool.colour is Colour.YELLOW):
        return [ctx.label(why)] if why else []
    opinion = await judge(now.consult, now.request, tool, arguments)
    if not why and opinion.passes:
        return []
    why = why or ("why_judge_failed" if opinion.note is None else "why_judge")
    return [ctx.label(why), *([ctx.label("judge_note", note=opinion.note)] if opinion.note else [])]


def _by_default(ctx: ToolContext, tool: Tool) -> str | None:
    if tool.colour is Colour.RED:
        return "why_red" if tool.asks(ctx.settings) else None
    writes = tool.colour is Colour.YELLOW and tool.changes_files
    return "why_write" if writes and ctx.settings.approve_writes else None
