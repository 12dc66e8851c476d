"""The buttons on a question to the household."""

from recado_core.identity import contacts
from recado_core.mailbox import outbox
from recado_core.schedules import stored
from recado_core.text.catalogue import text
from recado_features.schedules import claiming, claims
from recado_features.schedules.claims import Claim
from recado_features.schedules.duty import Named
from recado_features.schedules.taps import ClaimTap
from recado_workers.runtime.jobs import JobContext, handles


@handles(ClaimTap)
async def press(ctx: JobContext, tap: ClaimTap) -> None:
    if (mine := ctx.asker.home) is None:
        return ctx.say("household_not_in_one")
    items = claims.of(ctx.batch, mine, ctx.origin)
    if (claim := await items.get(tap.claim)) is None:
        return ctx.say("button_outdated")
    is_theirs = claim.taker is not None and claim.taker.account in ctx.asker.person.accounts
    if claim.taker and not (is_theirs and tap.action == "drop"):
        ctx.say("claim_taken", name=claim.taker.name)
    elif claim.taker:
        await claiming.give_back(ctx.batch, ctx.settings, mine, ctx.origin, claim)
    elif tap.action == "take":
        taken = claim.but(taker=Named(name=ctx.asker.person.name, account=ctx.origin.account))
        claims.draw(ctx.batch, items.put(taken))
        if again := await stored.get(ctx.store, claiming.again_id(claim)):
            stored.remove(ctx.batch, again)
        await _tell_its_asker(ctx, taken)
        await claiming.remind_the_taker(ctx.batch, taken, ctx.origin)


async def _tell_its_asker(ctx: JobContext, claim: Claim) -> None:
    """A card that is rewritten makes no sound."""
    assert ctx.asker.home
    asker = next((one for one in ctx.asker.home.people if claim.account in one.accounts), None)
    if not (
        asker and asker.id != ctx.origin.person and await contacts.has_written(ctx.store, asker)
    ):
        return
    if to := await contacts.reach(ctx.store, ctx.settings, asker):
        notice = text("claim_taken_by", to.language, name=ctx.asker.person.name, text=claim.text)
        outbox.reply(ctx.batch, to, notice)


@handles(claims.UNDO)
async def restore(ctx: JobContext, before: claims.ClaimBefore) -> None:
    """Put back its text and time. If someone has taken it or given it back since, that holds."""
    if (mine := ctx.asker.home) is None or mine.audience != before.household:
        return
    was, present = before.was, await claims.of(ctx.batch, mine, ctx.origin).get(before.was.id)
    if before.is_new:
        if present:
            await claiming.call_off(ctx, mine, present)
    elif present:
        words = {"text": was.text, "needed_at": was.needed_at, "untrusted": was.untrusted}
        await claiming.change(ctx, mine, present.but(**words))
    else:
        await claiming.change(ctx, mine, was.but(revision=""), "claim_needed_again")
