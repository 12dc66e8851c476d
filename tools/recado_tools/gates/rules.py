"""Gate 1: fixed rules, with no model. Paths are confined in `recado_tools.paths`."""

import re
from typing import Any

from pydantic import ValidationError

from recado_core.ids import PersonId
from recado_core.store import Batch
from recado_core.transcript import ToolCall
from recado_tools.context import ToolContext
from recado_tools.registry import may_use
from recado_tools.tool import Colour, Tool, ToolError

DENIALS_BEFORE_COOL_OFF = 5
COOL_OFF_SECONDS = 600

# Not a defence, since a command can be disguised: the sandbox is. It spares a careless tap.
_START = r"(?:^|[;&|(`\n]|\b(?:sudo|exec|then|do)\s)\s{0,20}(?:/[\w/]{0,20}/)?"
_EVERYTHING = r"""\s["']?(?:/|~/?|\$\{?HOME\}?["']?/?)\*?["']?(?:\s|$|[;&|])"""
_RUINOUS = {
    reason: re.compile(pattern)
    for reason, pattern in {
        "deletes everything": rf"{_START}rm(?=[^;&|\n]{{0,200}}\s(?:-[a-zA-Z]*[rR]|--recursive))"
        rf"[^;&|\n]{{0,200}}{_EVERYTHING}",
        "changes every file's rights": rf"{_START}ch(?:mod|own)\s+-R\b[^;&|\n]{{0,200}}{_EVERYTHING}",
        "overwrites a disk": rf"{_START}(?:mkfs|wipefs)\b|(?:\bof=|>\s?)/dev/(?:sd|hd|vd|nvme|mmcblk|disk)",
        "is a fork bomb": r"\(\)\s?\{\s?([\w:]{1,20})\s?\|\s?\1\s?&",
        "stops the machine": rf"{_START}(?:shutdown|reboot|poweroff|halt)(?:\s|$|;)|\bkill\s+-9\s+-1\b",
    }.items()
}


def _denials_key(person: PersonId) -> str:
    return f"denials:{person}"


def note_denial(batch: Batch, person: PersonId) -> None:
    batch.add("INCR", _denials_key(person))
    batch.add("EXPIRE", _denials_key(person), COOL_OFF_SECONDS)


async def check(ctx: ToolContext, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
    """The tool and its validated arguments. Raises `ToolError`."""
    tool = ctx.tools.get(call.name)
    if tool is None:
        raise ToolError(f"there is no tool named {call.name} here.")
    if not may_use(ctx.settings, tool, ctx.asker.role, private=ctx.origin.chat.private):
        raise ToolError(f"{call.name} is not available to this person in this chat.")
    arguments = _validate(tool, call.arguments)
    if tool.name == "run_command" and (reason := ruinous(arguments["command"])):
        raise ToolError(f"that command is never run, because it {reason}.")
    if tool.colour is not Colour.GREEN:
        denials = int(await ctx.store.redis.get(_denials_key(ctx.origin.person)) or 0)
        if denials >= DENIALS_BEFORE_COOL_OFF:
            raise ToolError(
                f"the person has denied {denials} actions in a row, so all that needs approval is "
                f"paused for {COOL_OFF_SECONDS // 60} minutes. Tell them so."
            )
    return tool, arguments


def note_approval(batch: Batch, person: PersonId) -> None:
    batch.add("DEL", _denials_key(person))


def ruinous(command: str) -> str | None:
    return next((reason for reason, pattern in _RUINOUS.items() if pattern.search(command)), None)


def _validate(tool: Tool, arguments: str) -> dict[str, Any]:
    try:
        return dict(tool.arguments.model_validate_json(arguments or "{}"))
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
            for problem in error.errors()
        )
        raise ToolError(f"invalid arguments for {tool.name}. {problems}") from None
