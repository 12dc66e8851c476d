"""The one path from a model's call to a tool's effect."""

import contextlib
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import redis
from pydantic import ValidationError

from recado_core.approvals import Question
from recado_core.lease import LeaseLost
from recado_core.transcript import Mark, Provenance, ToolCall
from recado_memory.trimming import clip
from recado_tools.context import ToolContext
from recado_tools.registry import all_tools, may_use
from recado_tools.tool import Colour, Tool, ToolError

log = logging.getLogger(__name__)

LONGEST_RESULT = 24_000


@dataclass(frozen=True)
class Consent:
    """What the person has already agreed to."""

    this_call: bool = False
    file_edits: bool = False


@dataclass(frozen=True)
class Result:
    content: str
    failed: bool = False


async def call_tool(
    ctx: ToolContext, call: ToolCall, consent: Consent, starting: Callable[[], Awaitable[None]]
) -> Result | Question:
    """Check a call and run it, or return the question that the person must answer first.

    An approved call is checked again, since rights and files can change while it waits.
    `starting` is awaited just before the effect, and raises if the effect must not happen.
    """
    try:
        tool = _find(ctx, call.name)
        arguments = _validate(tool, call.arguments)
        async with contextlib.AsyncExitStack() as stack:
            if tool.changes_files:
                lock = ctx.resources.leases.hold(f"workspace:{ctx.origin.audience}", wait=True)
                await stack.enter_async_context(lock)
            question = await _plan(ctx, tool, arguments)
            if _must_ask(ctx, tool, consent):
                return question
            await starting()
            ctx.learned |= Provenance(marks=tool.marks - {Mark.OUTWARD})
            return Result(clip(await tool.function(ctx, **arguments), LONGEST_RESULT))
    except ToolError as error:
        return Result(f"Error: {clip(str(error), LONGEST_RESULT)}", failed=True)
    except (LeaseLost, redis.RedisError):
        raise  # the turn cannot go on here, and resumes from its journal
    except OSError as error:
        return Result(f"Error: {error.strerror or error}", failed=True)
    except Exception as error:
        log.exception("The tool %s failed", call.name)
        return Result(f"Error: the tool failed ({type(error).__name__}).", failed=True)


def _find(ctx: ToolContext, name: str) -> Tool:
    tool = all_tools().get(name)
    if tool is None:
        raise ToolError(f"there is no tool named {name}.")
    if not may_use(tool, ctx.asker.role, private=ctx.origin.chat.private):
        raise ToolError(f"{name} is not available to this person in this chat.")
    return tool


def _validate(tool: Tool, arguments: str) -> dict[str, Any]:
    try:
        return dict(tool.arguments.model_validate_json(arguments or "{}"))
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
            for problem in error.errors()
        )
        raise ToolError(f"invalid arguments for {tool.name}. {problems}") from None


async def _plan(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> Question:
    if tool.plan:
        return await tool.plan(ctx, **arguments)
    detail = json.dumps(arguments, indent=1, ensure_ascii=False, default=str)
    return Question(title=ctx.label("ask_tool", tool=tool.name), detail=detail, syntax="json")


def _must_ask(ctx: ToolContext, tool: Tool, consent: Consent) -> bool:
    if consent.this_call or tool.colour is Colour.GREEN:
        return False
    if tool.colour is Colour.YELLOW:
        return tool.changes_files and ctx.settings.approve_writes and not consent.file_edits
    return ctx.settings.approve_commands or tool.name != "run_command"
