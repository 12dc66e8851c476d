"""Asking the household who takes something on."""

import contextlib
from typing import Annotated, Any

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.storage.records import Text
from recado_core.text.catalogue import text as worded
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_features.schedules import REMINDER, UNCLAIMED, claiming, claims, scheduling
from recado_features.schedules.claims import Claim
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Effect, Tool, ToolError, tool

_LONGEST = 300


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


async def _plan(ctx: ToolContext, text: str, at: str = "", **_: Any) -> Question:
    claim = _drafted(ctx, text, at)
    return Question(
        title=ctx.label("claim_ask"), detail=claims.in_short(claim, ctx.origin.language)
    )


def _drafted(ctx: ToolContext, text: str, at: str) -> Claim:
    with scheduling.refusals_explained():
        timed = (
            Timing(at=at).applied_to(scheduling.drafted(ctx, REMINDER, text))
            if at.strip()
            else None
        )
    return Claim(
        account=ctx.origin.account,
        at=clock.now(),
        text=" ".join(text.split()),
        asker=ctx.asker.person.name,
        zone=ctx.asker.person.zone(ctx.settings).key,
        needed_at=timed.next_at if timed else None,
        untrusted=not ctx.dictation.taken and ctx.is_foreign(text),
    )


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
    effect=Effect.ADDS,
    assess=_assess,
    asking=Asking(plan=_plan),
    offer=Availability(schedules=True),
)
async def ask_who(
    ctx: ToolContext, text: Annotated[str, Field(min_length=1, max_length=_LONGEST)], at: str = ""
) -> Done:
    """Post a card that one of the household claims, for "who takes Mia on Thursday?". It is raised
    again until someone does. `text` is the job: "Take Mia to judo". `at` is its local time."""
    if (mine := ctx.asker.home) is None:
        raise ToolError("they have no household here. They can start one with /household.")
    claim, items = _drafted(ctx, text, at), claims.of(ctx.batch, mine, ctx.origin)
    every = await items.all()
    for old in (past := [one for one in every if one.is_past]):
        items.remove(old)
    await items.make_room(1 - len(past))
    await claiming.raise_it(ctx.batch, ctx.settings, mine, ctx.origin, claim)
    claiming.remember(ctx, mine, claim, "created")
    said = (
        worded("claim_asked", ctx.origin.language, text=claim.text)
        if ctx.origin.chat.private
        else ""
    )
    return Done("The card is posted.", Receipt(text=said))


def as_a_schedule(ctx: ToolContext, claim: Claim) -> Schedule:
    """Give a question the shape in which the model finds and moves schedules. It is not stored."""
    return Schedule(
        id=claiming.again_id(claim),
        kind=UNCLAIMED.name,
        origin=ctx.origin,  # it is the household's, so any of them may change it
        text=claim.text,
        zone=claim.zone,
        next_at=claim.needed_at or clock.now(),
        revision=claim.revision if claim.needed_at else None,  # so "to 17:30" keeps its day
        provenance=Provenance(marks=frozenset([Mark.UNTRUSTED] if claim.untrusted else [])),
    ).with_details(claims.Unclaimed(claim=claim.id, until=0))


async def change(ctx: ToolContext, shown: Schedule, action: str, text: str, timing: Timing) -> Done:
    """Change the job that a question is about, or call it off."""
    mine, language = ctx.asker.home, ctx.origin.language
    assert mine
    [was] = [one for one in await claims.within_reach(ctx) if claiming.again_id(one) == shown.id]
    if action == "delete":
        await claiming.call_off(ctx, mine, was)
        claiming.remember(ctx, mine, was, "deleted")
        said = worded("claim_called_off", language, text=was.text)
        return Done("It is called off.", Receipt(text=said, buttons=(undo.button(ctx.origin),)))
    if action != "edit" or timing.cron or timing.every or timing.until:
        raise ToolError("a question to the household takes a new `text` or `at`, or is deleted.")
    claim = was
    if text:
        claim = claim.but(text=shorten(text, _LONGEST), untrusted=ctx.is_foreign(text))
    if timing.at or timing.in_seconds:
        with scheduling.refusals_explained():
            claim = claim.but(needed_at=timing.applied_to(shown).next_at)
    if claim == was:
        raise ToolError("that changes nothing. Give its new text or time.")
    await claiming.change(ctx, mine, claim)
    claiming.remember(ctx, mine, was, "changed")
    said = worded("claim_changed", language, text=claims.in_short(claim, language))
    receipt = Receipt(text=said, buttons=(undo.button(ctx.origin),))
    return Done(f"It is now: {claims.in_short(claim, 'en')}.", receipt)
