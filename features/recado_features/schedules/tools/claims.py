"""Asking the household who takes something on."""

import contextlib
from typing import Annotated, Any

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.people import Role
from recado_core.process import clock
from recado_core.schedules.timing import Timing
from recado_core.storage.records import Text
from recado_core.text.catalogue import text as worded
from recado_features.schedules import REMINDER, claiming, claims, scheduling
from recado_features.schedules.claims import Claim
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, Effect, Tool, ToolError, tool


class Volunteering(Errand):
    """They ask who in their household will take something on."""

    text: Text = Field(description="the thing to be done, such as: Take Mia to judo")


async def _assess(ctx: ToolContext, one: Tool, text: str, **_: Any) -> Tool:
    if ctx.has_read_others:
        with contextlib.suppress(Unread):  # then it asks
            if asked := ctx.dictation.take(
                await ctx.dictation.errands(Volunteering, {}), like=text
            ):
                return one.as_dictated(text=asked.text)
    return one.outward()


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
    effect=Effect.ADDS,
    assess=_assess,
    offer=Availability(schedules=True),
)
async def ask_who(
    ctx: ToolContext, text: Annotated[str, Field(min_length=1, max_length=300)], at: str = ""
) -> Done:
    """Post a card that one of the household claims, for "who takes Mia on Thursday?". It is raised
    again until someone does. `text` is the job: "Take Mia to judo". `at` is its local time."""
    if (mine := ctx.asker.home) is None:
        raise ToolError("they have no household here. They can start one with /household.")
    needed_at, items = None, claims.of(ctx.batch, mine, ctx.origin)
    if at.strip():
        with scheduling.refusals_explained():
            needed_at = Timing(at=at).applied_to(scheduling.drafted(ctx, REMINDER, text)).next_at
    every = await items.all()
    for old in (past := [one for one in every if one.is_past]):
        items.remove(old)
    await items.make_room(1 - len(past))
    claim = Claim(
        account=ctx.origin.account,
        at=clock.now(),
        text=" ".join(text.split()),
        asker=ctx.asker.person.name,
        zone=ctx.asker.person.zone(ctx.settings).key,
        needed_at=needed_at,
        untrusted=not ctx.dictation.taken and ctx.is_foreign(text),
    )
    await claiming.raise_it(ctx.batch, ctx.settings, mine, ctx.origin, claim)
    said = (
        worded("claim_asked", ctx.origin.language, text=claim.text)
        if ctx.origin.chat.private
        else ""
    )
    return Done("The card is posted.", Receipt(text=said))
