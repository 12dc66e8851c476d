"""Withdrawing a card."""

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import approvals
from recado_core.text.catalogue import text
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, ToolError, tool


@tool(Colour.GREEN, safe_to_repeat=True)
async def withdraw_card(ctx: ToolContext, card: str) -> Done:
    """Take back a card that waits for their approval, with all that is on it."""
    for approval in await approvals.waiting_in(ctx.store, ctx.origin):
        if approval.code == card.strip("[] ") and approval.is_for(ctx.asker.person):
            approvals.decide(ctx.batch, approval, approvals.State.WITHDRAWN, ctx.origin)
            said = text("approval_withdrawn_receipt", ctx.origin.language)
            return Done("Withdrawn. Nothing on it was done.", Receipt(text=said))
    raise ToolError("no such card of theirs is waiting.")
