"""The buttons on a question to the household."""

from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.identity import contacts
from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import text
from recado_core.transcript import Mark, Provenance
from recado_features.schedules import REMINDER, claiming, claims
from recado_features.schedules.claims import Claim
from recado_features.schedules.duty import Named
from recado_features.schedules.taps import ClaimTap
from recado_workers.runtime.jobs import JobContext, handles

_REMINDED_SECONDS_BEFORE = 3600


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
        _remind_the_taker(ctx, taken)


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


def _remind_the_taker(ctx: JobContext, claim: Claim) -> None:
    if claim.needed_at and (at := claim.needed_at - _REMINDED_SECONDS_BEFORE) > clock.now():
        needed = datetime.fromtimestamp(claim.needed_at, ZoneInfo(claim.zone))
        reminder = Schedule(
            id=claims.reminder_id(claim),
            kind=REMINDER.name,
            origin=ctx.origin.but(message_id=None),
            text=f"{claim.text} ({needed:%H:%M})",
            for_name="" if ctx.origin.chat.private else ctx.asker.person.name,
            for_account=None if ctx.origin.chat.private else ctx.origin.account,
            provenance=Provenance(marks=frozenset([Mark.UNTRUSTED] if claim.untrusted else [])),
            zone=claim.zone,
            next_at=at,
            local_time=False,
        )
        stored.save(ctx.batch, reminder)
