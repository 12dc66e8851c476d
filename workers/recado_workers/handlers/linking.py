"""Linking and unlinking accounts. Each commits a batch of its own, and is safe to run again."""

import time

from recado_core import audit, contacts, inbox, outbox, people, roles
from recado_core.ids import AccountId, PersonId, new_id
from recado_core.lease import LeaseLost
from recado_core.links import Claim
from recado_core.messages import Outgoing
from recado_core.people import Person
from recado_core.store import Batch, Conflict
from recado_core.texts import text
from recado_workers.jobs import JobContext, handles
from recado_workers.moving.move import Move, carry_out

_PATIENCE_SECONDS = 600
_TRIES_BEFORE_SAYING = 2


@handles("accounts.link")
async def link(ctx: JobContext) -> None:
    desk, claim, target = ctx.desk, Claim.load(ctx.job.text), ctx.asker.person
    source = await people.by_account(desk.store, claim.sender.account)
    source = source or await people.register(desk.store, people.newcomer(claim.sender))
    if source.id == target.id:
        return
    if people.is_revoked(source, desk.settings):
        return ctx.say("link_refused")
    joined = target.but(
        accounts=target.accounts + source.accounts,
        grants=target.grants | source.grants,
        timezone=target.timezone or source.timezone,
        language=target.language or source.language,
    )
    batch, accounts = desk.lease.batch(), ", ".join(joined.accounts)
    people.remove(batch, source)
    people.write(batch, joined)
    for knock in await roles.waiting(desk.store):
        if knock.sender.account in source.accounts:
            roles.dismiss(batch, knock)
    audit.note(batch, ctx.origin, "link", "linked", accounts)
    outbox.reply(batch, ctx.origin, text("link_done", ctx.origin.language, accounts=accounts))
    done = text("link_done", claim.language, accounts=accounts)
    outbox.send(batch, Outgoing(chat=claim.chat, text=done))
    await _move(ctx, Move(source.accounts, source, joined), batch)


@handles("accounts.unlink")
async def unlink(ctx: JobContext) -> None:
    person, leaving = ctx.asker.person, AccountId(ctx.job.text)
    others = tuple(account for account in person.accounts if account != leaving)
    if leaving not in person.accounts or not others:
        return
    # What names no account stays with the first, so when that one leaves, the others move.
    moving = others if leaving == person.accounts[0] else (leaving,)
    staying = tuple(account for account in person.accounts if account not in moving)
    batch = ctx.desk.lease.batch()
    stayer = people.write(batch, _part_of(person, staying))
    mover = people.write(batch, _part_of(person, moving).but(id=PersonId(new_id("p")), revision=0))
    audit.note(batch, ctx.origin, "link", "unlinked", leaving)
    for one in (stayer, mover):
        here = ctx.origin.account in one.accounts
        if to := ctx.origin if here else await contacts.reach(batch.store, ctx.desk.settings, one):
            outbox.reply(batch, to, text("unlink_done", to.language, account=leaving))
    await _move(ctx, Move(moving, person, mover), batch)


def _part_of(person: Person, accounts: tuple[AccountId, ...]) -> Person:
    grants = {account: role for account, role in person.grants.items() if account in accounts}
    return person.but(accounts=accounts, grants=grants)


async def _move(ctx: JobContext, move: Move, batch: Batch) -> None:
    """While work is in the way, the job goes to the back of the line, and holds nothing up."""
    try:
        await carry_out(ctx.desk, move, batch)
    except LeaseLost:
        raise
    except Conflict:
        if time.time() - ctx.origin.at > _PATIENCE_SECONDS:
            return ctx.say("move_gave_up")
        tries = int(str(ctx.job.data.get("tries", 0))) + 1
        if tries == _TRIES_BEFORE_SAYING:
            ctx.say("move_waits")
        again = ctx.job.but(data={"tries": tries})
        inbox.post_later(ctx.batch, ctx.desk.conversation, again, 1)
