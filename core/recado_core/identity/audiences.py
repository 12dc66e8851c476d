"""An audience, as an owner knows it."""

from recado_core.identity import groups, people
from recado_core.identity.ids import AudienceId, PersonId, is_household
from recado_core.storage.store import Store


async def name_of(store: Store, audience: AudienceId) -> str:
    if person := await people.get(store, PersonId(audience)):
        return person.name
    if is_household(audience):
        return "a household"
    group = await groups.get(store, audience)
    return (group.title or group.chat.address) if group else audience
