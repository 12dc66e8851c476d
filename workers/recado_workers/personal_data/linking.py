"""Linking and unlinking accounts. Each commits a batch of its own, and is safe to run again."""

import time

from recado_core.identity import contacts, links, people, roles
from recado_core.identity.ids import AccountId, PersonId, new_id
from recado_core.identity.links import LinkClaim
from recado_core.identity.people import Person
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Outgoing
from recado_core.oversight import audit
from recado_core.storage.lease import LeaseLost
from recado_core.storage.store import Batch, Conflict
from recado_core.text.catalogue import text
from recado_workers.personal_data.moving import Move, carry_out
from recado_workers.runtime.jobs import JobContext, handles

_PATIENCE_SECONDS = 600
_TRIES_BEFORE_SAYING = 2


@handles(links.LINK)
async def link(ctx: JobContext, so_far: links.Tries) -> None:
    locked, claim, target = ctx.locked, LinkClaim.load(ctx.job.text), ctx.asker.person
    source = await people.by_account(locked.store, claim.sender.account)
    source = source or await people.register(locked.store, people.newcomer(claim.sender))
    if source.id == target.id:
        return
    if people.is_revoked(source, locked.settings):
        return ctx.say("link_refused")
    if links.would_promote(locked.settings, target, source):  # roles may have changed since
        return ctx.say("link_from_owner")
    joined = target.but(
        accounts=target.accounts + source.accounts,
        grants=target.grants | source.grants,
        called=target.called or source.called,
        town=target.town if target.timezone else source.town,
        timezone=target.timezone or source.timezone,
        language=target.language or source.language,
        writes_in=target.writes_in or source.writes_in,
    )
    batch, accounts = locked.lease.batch(), ", ".join(joined.accounts)
    people.remove(batch, source)
    people.write(batch, joined)
    for knock in await roles.waiting(locked.store):
        if knock.sender.account in source.accounts:
            roles.dismiss(batch, knock)
    audit.note(batch, ctx.origin, "link", "linked", accounts)
    outbox.reply(batch, ctx.origin, text("link_done", ctx.origin.language, accounts=accounts))
    done = text("link_done", claim.language, accounts=accounts)
    outbox.send(batch, Outgoing(chat=claim.chat, text=done))
    await _move(ctx, Move(source.accounts, source, joined), batch, so_far.tries)


@handles(links.UNLINK)
async def unlink(ctx: JobContext, so_far: links.Tries) -> None:
    person, leaving = ctx.asker.person, AccountId(ctx.job.text)
    others = tuple(account for account in person.accounts if account != leaving)
    if leaving not in person.accounts or not others:
        return
    # What names no account stays with the first, so when that one leaves, the others move.
    moving = others if leaving == person.accounts[0] else (leaving,)
    staying = tuple(account for account in person.accounts if account not in moving)
    batch = ctx.locked.lease.batch()
    stayer = people.write(batch, _part_of(person, staying))
    mover = people.write(batch, _part_of(person, moving).but(id=PersonId(new_id("p")), revision=0))
    audit.note(batch, ctx.origin, "link", "unlinked", leaving)
    for one in (stayer, mover):
        here = ctx.origin.account in one.accounts
        if to := ctx.origin if here else await contacts.reach(batch.store, ctx.settings, one):
            outbox.reply(batch, to, text("unlink_done", to.language, account=leaving))
    await _move(ctx, Move(moving, person, mover), batch, so_far.tries)


def _part_of(person: Person, accounts: tuple[AccountId, ...]) -> Person:
    grants = {account: role for account, role in person.grants.items() if account in accounts}
    return person.but(accounts=accounts, grants=grants)


async def _move(ctx: JobContext, move: Move, batch: Batch, tries: int) -> None:
    """Move the data of a link or an unlink.

    While work is in the way, the job goes to the back of the line, and holds nothing up.
    """
    try:
        await carry_out(ctx.locked, move, batch)
    except LeaseLost:
        raise
    except Conflict:
        if time.time() - ctx.origin.at > _PATIENCE_SECONDS:
            return ctx.say("move_gave_up")
        if tries + 1 == _TRIES_BEFORE_SAYING:
            ctx.say("move_waits")
        again = ctx.job.but(data=links.Tries(tries=tries + 1).model_dump())
        inbox.post_later(ctx.batch, ctx.locked.conversation, again, 1)
