"""Joining a household: by its card, by an owner's tap, or by a code."""

from recado_core.identity import contacts, households, people, roles
from recado_core.identity.households import Household
from recado_core.mailbox.messages import Origin
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_features.household import home, invitations
from recado_features.household.invitations import button_for
from recado_workers.runtime.jobs import JobContext, handles


async def join(ctx: JobContext, code: str) -> None:
    person, found = ctx.asker.person, await invitations.behind(ctx.batch, code)
    if found is None or not (
        found[0].group == ctx.origin.audience
        or (found[0].account in person.accounts and not found[0].group)
    ):
        return ctx.say("household_card_outdated")
    household = found[1]
    if await _is_refused(ctx, household, person):
        return
    if ctx.asker.role is Role.GUEST:  # joining would let them in, which is an owner's to do
        request = invitations.issue(
            ctx.batch, household, found[0].by, account=ctx.origin.account, group=found[0].group
        )
        asks = text("household_guest_asks", ctx.origin.language, name=person.name)
        return ctx.reply(asks, buttons=[[button_for("admit", ctx.origin.language, request)]])
    if found[0].account:
        invitations.use_up(ctx.batch, code)
    await _welcome(ctx, household, people.save(ctx.batch, person), ctx.origin)


async def admit(ctx: JobContext, code: str) -> None:
    if not (ctx.asker.is_owner and ctx.asker.home):
        return ctx.say("owners_only")
    found = await invitations.behind(ctx.batch, code)
    account = found[0].account if found and found[0].group == ctx.origin.audience else None
    person = await people.by_account(ctx.store, account) if account else None
    if not (found and account and person) or people.is_revoked(person, ctx.settings):
        return ctx.say("household_card_outdated")
    if await _is_refused(ctx, found[1], person):
        return
    invitations.use_up(ctx.batch, code)
    if people.role_of(person, ctx.settings):
        person = people.save(ctx.batch, person)
    else:
        person = await roles.set_role(ctx.batch, ctx.settings, person, Role.MEMBER, ctx.origin)
    await _welcome(ctx, found[1], person, ctx.origin.but(account=account))


@handles(invitations.ARRIVED)
async def arrive(ctx: JobContext, arrival: invitations.Arrival) -> None:
    household = await households.get(ctx.store, arrival.household)
    if household and not await _is_refused(ctx, household, ctx.asker.person):
        await _welcome(ctx, household, people.save(ctx.batch, ctx.asker.person), ctx.origin)


async def _is_refused(ctx: JobContext, household: Household, person: people.Person) -> bool:
    if household.resident(person):
        ctx.say("household_is_in", name=person.name)
    elif await households.of(ctx.store, person):
        ctx.say("household_in_another", name=person.name)
    elif len(household.residents) >= home.MOST_RESIDENTS:
        ctx.say("household_full", limit=home.MOST_RESIDENTS)
    else:
        return False
    return True


async def _welcome(
    ctx: JobContext, household: Household, person: people.Person, at: Origin
) -> None:
    others = await households.with_people(ctx.store, ctx.settings, household)
    if at.chat.private:
        names = ", ".join(one.name for one in others.people)
        parts = [
            text("household_welcome", at.language, name=person.name, others=names),
            text("household_what_is_shared", at.language),
            text("household_try", at.language),
        ]
        ctx.reply("\n\n".join(parts), rewrites=at.message_id)
        await home.announce(ctx, others, "household_joined", name=person.name)
    else:
        language = await contacts.language_of(ctx.store, person, at.account)
        joined = text("household_joined", language, name=person.name)
        ctx.reply(f"{joined}\n\n{text('household_try', language)}")
    await home.add(ctx, household, person, at.account)
