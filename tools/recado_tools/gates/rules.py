"""Gate 1: fixed rules, with no model. Paths are confined in `recado_tools.paths`."""

from typing import Any

from pydantic import ValidationError

from recado_core.identity.ids import PersonId
from recado_core.storage.declared import wordless
from recado_core.storage.store import Batch
from recado_core.transcript import ToolCall
from recado_tools.context import ToolContext
from recado_tools.registry import may_use
from recado_tools.tool import Colour, Tool, ToolError

DENIALS_BEFORE_COOL_OFF = 5
COOL_OFF_SECONDS = 600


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


def _validate(tool: Tool, arguments: str) -> dict[str, Any]:
    try:
        return dict(tool.arguments.model_validate_json(arguments or "{}"))
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
            for problem in error.errors()
        )
        raise ToolError(f"invalid arguments for {tool.name}. {problems}") from None


DATA = wordless("denials in a row", "denials:*", lasts="ten minutes")
