"""Starting, joining and leaving a household, and writing to all its people."""

from dataclasses import dataclass

from recado_core.identity import contacts, groups, households, people, roles
from recado_core.identity.households import Home, Household, Resident
from recado_core.identity.ids import AccountId
from recado_core.identity.people import Person
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_core.text.catalogue import text
from recado_workers.runtime.hooks import Hook
from recado_workers.runtime.jobs import JobContext

MOST_RESIDENTS = 30


@dataclass(frozen=True)
class Joined:
    """Someone has joined a household, or it has a new home group. `ctx.batch` saves that."""

    ctx: JobContext
    household: Household
    person: Person
    has_new_group: bool


joined = Hook[Joined]()


async def start(ctx: JobContext, *without_accounts: Resident) -> Household:
    """Start the asker's household, or go on with the one that they were the last to leave."""
    own = ctx.asker.person.accounts
    earlier = (h for h in await households.every_household(ctx.store) if h.last_to_leave in own)
    household = next(earlier, Household()).but(last_to_leave=None)
    new = [one for one in without_accounts if one.name not in [r.name for r in household.residents]]
    household = household.but(residents=(*household.residents, *new))
    if not ctx.origin.chat.private:
        household = household.but(group=ctx.origin.audience)
    person = people.save(ctx.batch, ctx.asker.person)
    return await add(
        ctx, household, person, ctx.origin.account, has_new_group=bool(household.group)
    )


async def add(
    ctx: JobContext,
    household: Household,
    person: Person,
    account: AccountId,
    *,
    has_new_group: bool = False,
) -> Household:
    """Make someone one of its people. The caller saves their record, so they cannot join two."""
    resident = Resident(account=account)
    household = households.save(
        ctx.batch, household.but(residents=(*household.residents, resident))
    )
    audit.note(ctx.batch, ctx.origin, "people", "joined a household", account)
    await joined.fire(Joined(ctx, household, person, has_new_group))
    return household


async def remove(ctx: JobContext, person: Person) -> None:
    await roles.take_out_of_household(ctx.batch, person)
    audit.note(ctx.batch, ctx.origin, "people", "left a household", person.accounts[0])


async def in_private(store: Store, settings: Settings, home: Home) -> list[Origin]:
    """Give the way to each of its people who has a private chat."""
    known = [person for person in home.people if await contacts.has_written(store, person)]
    return [to for person in known if (to := await contacts.reach(store, settings, person))]


async def in_group(store: Store, settings: Settings, home: Home, by: Origin) -> Origin | None:
    """Give the way to its home group, for a message on someone's behalf."""
    group = await groups.get(store, home.household.group) if home.household.group else None
    if group is None or not group.is_enabled(settings):
        return None
    return by.but(audience=group.id, chat=group.chat, message_id=None)


async def announce(ctx: JobContext, home: Home, key: str, **values: object) -> None:
    """Tell the others in private, since not all of them need be in the home group."""
    for to in await in_private(ctx.store, ctx.settings, home):
        if to.person != ctx.origin.person:
            outbox.reply(ctx.batch, to, text(key, to.language, **values), silent=True)
