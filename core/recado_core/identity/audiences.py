"""Audiences of every kind: people, groups and households."""

from recado_core.identity import groups, households, people
from recado_core.identity.ids import AccountId, AudienceId, PersonId, is_household
from recado_core.storage.declared import Hashes
from recado_core.storage.store import Store


async def name_of(store: Store, audience: AudienceId) -> str:
    if person := await people.get(store, PersonId(audience)):
        return person.name
    if is_household(audience):
        return "a household"
    group = await groups.get(store, audience)
    return (group.title or group.chat.address) if group else audience


async def successors(
    store: Store, replaced: Hashes
) -> dict[AudienceId, tuple[set[AudienceId], tuple[AccountId, ...]]]:
    """Say for each audience of a restored backup where its things were in the replaced data.

    A person's follow their accounts through links and unlinks, so those are given too.
    """
    shared = [one.id for one in await groups.every_group(store)]
    shared += [one.id for one in await households.every_household(store)]
    later = {account: one.audience for one in people.among(replaced) for account in one.accounts}
    return {
        **{audience: ({audience}, ()) for audience in shared},
        **{
            one.audience: (
                {later.get(account, one.audience) for account in one.accounts},
                one.accounts,
            )
            for one in await people.everyone(store)
        },
    }
