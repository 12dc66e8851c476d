"""Who gets in. A stranger costs no model call, and nothing that they write is stored."""

from recado_core import contacts, people
from recado_core.access import Asker
from recado_core.groups import Group
from recado_core.messages import Incoming, Origin, Press, Sender
from recado_core.settings import Settings
from recado_core.store import Batch
from recado_core.texts import LANGUAGES


def app_language(sender: Sender) -> str:
    code = (sender.language or "")[:2].lower()
    return code if code in LANGUAGES else "en"


async def admit(
    batch: Batch, settings: Settings, event: Incoming | Press, group: Group | None
) -> tuple[Origin, Asker] | None:
    """`group` is where the event happened, or None for a private chat."""
    known = await people.by_account(batch.store, event.sender.account)
    person = known or people.newcomer(event.sender)
    role = (people.role_in_groups if group else people.role_of)(person, settings)
    if role is None:
        return None
    person = known or await people.register(batch.store, person)
    person = await people.follow_name(batch.store, person, event.sender, event.chat)
    people.require_unchanged(batch, person)
    origin = Origin(
        account=event.sender.account,
        person=person.id,
        audience=group.id if group else person.audience,
        chat=event.chat,
        name=event.sender.name,
        language=person.language or app_language(event.sender),
        message_id=event.message_id,
    )
    contacts.note(batch, origin)
    return origin, Asker(person, role)
