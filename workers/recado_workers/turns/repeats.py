"""Keeping a model from doing twice what it has done for this message, or for its first wording."""

from collections.abc import Mapping

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.deeds import Deed
from recado_core.text.catalogue import text
from recado_core.transcript import ToolCall
from recado_tools import sentences
from recado_tools.tool import Effect, Tool
from recado_workers.turns.entries import Finished
from recado_workers.turns.journal import Turn

_ALREADY = "Not run again: exactly this was already done for their message."
_RESEMBLES = (
    "Not run: you already used this tool for the first wording of their message, and that stands. "
    "If the edit changes what they want, amend what you did. Only if they want one more besides, "
    "make this call again."
)


def deed_of(tool: Tool | None, call: ToolCall) -> Deed | None:
    if tool and tool.effect is Effect.ADDS and (arguments := tool.parse(call)) is not None:
        return Deed.of(tool.name, repr(arguments))
    return None


def refusal(turn: Turn, tools: Mapping[str, Tool], slot: str, call: ToolCall) -> Finished | None:
    """The result for a call that would be a repeat. None if it may run."""
    if (deed := deed_of(tools.get(call.name), call)) is None:
        return None
    results = turn.finished.values()
    if deed in turn.done_before or any(deed == one.deed for one in results):
        said = text(
            "already_done",
            turn.origin.language,
            call=sentences.of_call(tools, call, turn.origin.language),
        )
        # Within one turn, the first call's receipt has said it.
        receipt = Receipt(text=said if deed in turn.done_before else "")
        return Finished(slot=slot, content=_ALREADY, receipt=receipt)
    # A mended typo changes the arguments, so each earlier deed that is not repeated may be this.
    calls = turn.every_call()
    unmatched = turn.done_before - {deed_of(tools.get(one.name), one) for one in calls.values()}
    held = [s for s, one in turn.finished.items() if one.held_back and calls[s].name == call.name]
    was_told = any(s not in turn.last_calls() for s in held)
    if not was_told and len(held) < sum(one.tool == call.name for one in unmatched):
        return Finished(slot=slot, content=_RESEMBLES, went_wrong=True, held_back=True)
    return None
