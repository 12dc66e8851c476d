"""Gate 3: it looks at the whole run, for loops and for ways around a denial."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from recado_core.transcript import ToolCall
from recado_tools.tool import Colour, Tool, ToolError

MOST_REPEATS = 3
MOST_RED_UNASKED = 10


@dataclass(frozen=True)
class PastCall:
    call: ToolCall
    result: str
    red: bool
    approved: bool
    denied: bool


def _same(one: ToolCall, other: ToolCall) -> bool:
    try:
        return one.name == other.name and json.loads(one.arguments) == json.loads(other.arguments)
    except (ValueError, RecursionError):
        return False  # an earlier call with broken arguments did nothing


def check(run: Sequence[PastCall], call: ToolCall) -> None:
    """Check that a run may make this call. Raises `ToolError`."""
    repeats = [past for past in run if _same(past.call, call)]
    if any(past.denied for past in repeats):
        raise ToolError(
            "the person already denied exactly this. Stop, and tell them what is undone."
        )
    # Running the tests again after each edit is no loop, as long as the results differ.
    results = [past.result for past in repeats]
    if any(results.count(result) >= MOST_REPEATS for result in results):
        raise ToolError(
            f"this call has given the same result {MOST_REPEATS} times, so it is not made again. "
            "Answer with what you have."
        )


def concern(run: Sequence[PastCall], tool: Tool, *, outward: bool) -> str | None:
    """Why the person must be asked, whatever the settings say. It is a key in the catalogue."""
    if (outward or tool.colour is not Colour.GREEN) and any(past.denied for past in run):
        return "why_after_denial"
    unasked = 0
    for past in run:
        unasked = 0 if past.approved else unasked + past.red
    return "why_many_red" if tool.colour is Colour.RED and unasked >= MOST_RED_UNASKED else None
