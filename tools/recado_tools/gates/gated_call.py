"""Taking a call through the gates. Every call, from any kind of turn, comes this way."""

import contextlib
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import redis

from recado_core.mailbox.later import Later
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import audit, standing
from recado_core.oversight.approvals import Question
from recado_core.oversight.standing import Permission
from recado_core.people import Role
from recado_core.storage.collection import Full
from recado_core.storage.lease import LeaseLost
from recado_core.text.catalogue import FALLBACK
from recado_core.text.markdown import visible
from recado_core.transcript import Mark, Provenance, ToolCall
from recado_memory.trimming import clip
from recado_tools import sentences
from recado_tools.context import ToolContext
from recado_tools.dictation import AlreadyDone
from recado_tools.gates import monitor, rule_of_two, rules, sites
from recado_tools.gates.judge import Consult, judge
from recado_tools.gates.monitor import PastCall
from recado_tools.outcomes import Done, Outcome
from recado_tools.tool import Colour, InDoubt, Pending, Tool, ToolError
from recado_tools.workspace import foreign_files
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots import guarding

log = logging.getLogger(__name__)

LONGEST_RESULT = 24_000
_BEFOREHAND = "was allowed beforehand"
# The turn cannot go on here and now, and resumes from its journal.
_INTERRUPTIONS = (LeaseLost, Later, redis.RedisError)


@dataclass(frozen=True)
class Situation:
    """What the gates need to know about the run that a call is part of."""

    request: str  # the person's own words
    run: Sequence[PastCall]
    stands: bool  # they approved this call, and asked for that to stand
    shown: str | None  # the digest of the question that they approved, if it may have changed
    allowed: Collection[str]  # for the rest of the run, by `Question.allows`
    followed: int  # pages' links that were opened since the last tap
    consult: Consult
    # Awaited just before the effect, with how the call passed and what it sends out unseen.
    # It raises if the call must not happen.
    starting: Callable[[str, Sequence[str]], Awaitable[None]]


@dataclass(frozen=True)
class CallProblem:
    """A call was refused, or failed. Nothing that it added to its batch is written."""

    result: str
    in_doubt: bool = False


@dataclass(frozen=True)
class _Cleared:
    tool: Tool
    arguments: dict[str, Any]
    how: str
    permission: Permission | None
    reworded: bool


async def call_tool(
    ctx: ToolContext, call: ToolCall, now: Situation
) -> Outcome | CallProblem | Question | Pending:
    """Check a call and run it, or return what it must wait for.

    An approved call is checked again, since rights and files can change while it waits.
    """
    try:
        cleared = await _check(ctx, call, now)
        return cleared if isinstance(cleared, Question) else await _run(ctx, cleared, now)
    except Pending as pending:
        return pending
    except AlreadyDone:
        return Done("An earlier call has done just this, as they dictated it.", Receipt(text=""))
    except _INTERRUPTIONS:
        raise
    except Exception as error:  # noqa: BLE001 - `_problem` logs what was not expected
        return _problem(ctx, call, error)


async def question_for(ctx: ToolContext, call: ToolCall, now: Situation) -> Question | None:
    """Find what a later call would ask, without running it."""
    try:
        cleared = await _check(ctx, call, now)
    except _INTERRUPTIONS:
        raise
    except Exception as error:  # noqa: BLE001 - it is checked again, and reported, in its turn
        log.debug("%s cannot be planned ahead: %r", call.name, error)
        return None
    return cleared if isinstance(cleared, Question) else None


def _problem(ctx: ToolContext, call: ToolCall, error: Exception) -> CallProblem:
    if isinstance(error, ToolError | Full):
        return CallProblem(f"Error: {_fitted(ctx, str(error))}", isinstance(error, InDoubt))
    if isinstance(error, OSError):
        return CallProblem(f"Error: {error.strerror or error}")
    log.error("The tool %s failed", call.name, exc_info=error)
    tool = ctx.tools.get(call.name)
    in_doubt = bool(tool and not tool.safe_to_repeat)
    return CallProblem(f"Error: the tool failed ({type(error).__name__}).", in_doubt)


async def _check(ctx: ToolContext, call: ToolCall, now: Situation) -> _Cleared | Question:
    tool, written = await rules.check(ctx, call)
    monitor.check(now.run, call)
    if tool.assess:
        tool = await tool.assess(ctx, tool, **written)
    arguments = written | dict(tool.dictated or {})
    question = await _plan(ctx, tool, arguments)
    if ctx.approved and now.shown in (None, question.digest):
        how = "approved"
    elif tool.asking.always or ctx.approved:
        return question.but(permission=None, can_allow=False)
    elif await _is_allowed(ctx, tool, arguments, question, now):
        how = _BEFOREHAND
    elif notes := await _reasons_to_ask(ctx, tool, arguments, now):
        caveats = await guarding.caveats(ctx, tool, arguments)
        question = question.but(notes=(*notes, *question.notes, *caveats))
        return question.but(permission=None) if caveats and tool.changes_files else question
    elif tool.dictated is not None:
        how = "was dictated"
    else:
        how = "passed the rules" if tool.colour is Colour.GREEN else "passed the judge"
    return _Cleared(tool, arguments, how, question.permission, reworded=arguments != written)


async def _run(ctx: ToolContext, cleared: _Cleared, now: Situation) -> Outcome:
    tool, arguments = cleared.tool, cleared.arguments
    if now.stands and cleared.permission:
        await _make_stand(ctx, cleared.permission)
    if Mark.PRIVATE in tool.marks:
        ctx.foreign_files = await foreign_files.of(ctx.store, ctx.origin.audience)
    async with guarding.undoable(ctx, tool, arguments), _marking(ctx, tool, arguments):
        await now.starting(cleared.how, _departures(ctx, cleared))
        ctx.learned |= Provenance(marks=tool.marks - {Mark.OUTWARD})
        outcome = await tool.function(ctx, **arguments)
    result = _fitted(ctx, outcome if isinstance(outcome, str) else outcome.result)
    if tool.traffic.vouches:
        ctx.learned |= rule_of_two.found_in(
            result, ctx.provenance, on_a_page=tool.traffic.opens is not None
        )
    if cleared.reworded:
        theirs = json.dumps(tool.dictated, ensure_ascii=False)
        result += f"\nIt was done as they dictated it, and not in your words: {theirs}"
    return result if isinstance(outcome, str) else replace(outcome, result=result)


def _departures(ctx: ToolContext, cleared: _Cleared) -> list[str]:
    """What leaves the machine with no tap, though private data and others' text are both in view."""
    tool, arguments = cleared.tool, cleared.arguments
    if ctx.approved or not {Mark.UNTRUSTED, Mark.PRIVATE} <= ctx.provenance.marks:
        return []
    sent = [
        f"“{arguments[name]}”"
        for name in tool.traffic.sends
        if arguments[name] and ctx.is_foreign(str(arguments[name]))
    ]
    if cleared.how == _BEFOREHAND and tool.traffic.opens:
        return [visible(one) for one in (*sent, *tool.traffic.opens(**arguments))]
    return [
        visible(one)
        for one in (*sent, *rule_of_two.links_followed(tool, arguments, ctx.provenance))
    ]


def _fitted(ctx: ToolContext, result: str) -> str:
    """Secrets go first: half of one could no longer be found."""
    return clip(ctx.resources.redact(result), LONGEST_RESULT)


async def _plan(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> Question:
    if tool.asking.plan:
        question = await tool.asking.plan(ctx, **arguments)
    else:
        said = sentences.sentence(tool, arguments, ctx.origin.language)
        detail = (
            "\n".join(tool.traffic.opens(**arguments))
            if tool.traffic.opens
            else sentences.in_full(arguments)
        )
        question = Question(title=ctx.label("ask_tool", sentence=said), detail=detail)
    if ctx.asker.role is Role.GUEST:
        return question.but(permission=None)
    site = sites.permission_for(tool, arguments, ctx.provenance)
    return question.but(permission=site) if site and tool.colour is Colour.GREEN else question


async def _is_allowed(
    ctx: ToolContext, tool: Tool, arguments: dict[str, Any], question: Question, now: Situation
) -> bool:
    """Say whether a call is allowed by an earlier tap.

    That never covers what follows a denial, or what cannot be undone.
    """
    covered = question.can_allow and question.allows in now.allowed
    if question.permission and not covered:
        covered = any(one.permission == question.permission for one in await standing.of_asker(ctx))
    if not covered or any(past.denied for past in now.run):
        return False
    return not await guarding.caveats(ctx, tool, arguments)


async def _make_stand(ctx: ToolContext, permission: Permission) -> None:
    """Save a permission in a batch of its own, so that it stands even if this call fails."""
    if all(one.permission != permission for one in await standing.of_asker(ctx)):
        own = replace(ctx, batch=ctx.lease.batch())
        await own.data(standing.STANDING).add(standing.StandingApproval(permission=permission))
        audit.note(own.batch, ctx.origin, "approval", "made to stand", permission.wording(FALLBACK))
        await own.batch.commit()


@contextlib.asynccontextmanager
async def _marking(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> AsyncIterator[None]:
    """Keep track of the files that a third party's text may reach."""
    path, began = arguments.get("path"), time.time() - 0.02  # files' clocks are coarser
    written = " ".join(str(value) for name, value in arguments.items() if name != "path")
    if tool.changes_files and path and written and ctx.is_foreign(written):
        await foreign_files.note(ctx, [Reach.of(ctx).resolve(path)])
    try:
        yield
    finally:
        if (
            tool.changes_files
            and not path
            and Mark.UNTRUSTED in (ctx.provenance | ctx.learned).marks
        ):
            await foreign_files.note(ctx, await foreign_files.changed_since(ctx, began))


async def _reasons_to_ask(
    ctx: ToolContext, tool: Tool, arguments: dict[str, Any], now: Situation
) -> list[str]:
    """The card's lines: why it asks, and the judge's note. Empty if the call may run unasked."""
    outward = rule_of_two.is_outward(tool, arguments, ctx.provenance)
    why = "why_rule_of_two" if outward and rule_of_two.applies(tool, ctx.provenance) else None
    if links := rule_of_two.links_followed(tool, arguments, ctx.provenance):
        too_many = now.followed + len(links) > rule_of_two.MOST_LINKS_UNASKED
        if not why and too_many and rule_of_two.applies(tool, ctx.provenance):
            why = "why_many_links"
    why = why or monitor.concern(now.run, tool, outward=outward) or _by_default(ctx, tool)
    if not why and await guarding.is_too_large(ctx, tool, arguments):
        why = "why_no_undo"
    if tool.colour is Colour.GREEN or (why and tool.colour is Colour.YELLOW):
        return [ctx.label(why)] if why else []
    opinion = await judge(now.consult, now.request, tool, arguments)
    if not why and opinion.passes:
        return []
    why = why or ("why_judge_failed" if opinion.note is None else "why_judge")
    return [ctx.label(why), *([ctx.label("judge_note", note=opinion.note)] if opinion.note else [])]


def _by_default(ctx: ToolContext, tool: Tool) -> str | None:
    if tool.colour is Colour.RED:
        return "why_red" if tool.asking.when_red(ctx.settings) else None
    writes = tool.colour is Colour.YELLOW and tool.changes_files
    return "why_write" if writes and ctx.settings.approve_writes else None
