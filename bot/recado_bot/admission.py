"""Who gets in. A stranger costs no model call, and nothing of theirs is stored."""

from recado_bot.adapters.base import Event
from recado_core import people
from recado_core.access import Asker
from recado_core.messages import Origin, Sender
from recado_core.settings import Settings
from recado_core.store import Store
from recado_core.texts import LANGUAGES


def app_language(sender: Sender) -> str:
    code = (sender.language or "")[:2].lower()
    return code if code in LANGUAGES else "en"


async def admit(store: Store, settings: Settings, event: Event) -> tuple[Origin, Asker] | None:
    known = await people.by_account(store, event.sender.account)
    person = known or people.newcomer(event.sender)
    role = people.role_of(person, settings)
    if role is None or not event.chat.private:
        return None
    person = known or await people.register(store, person)
    origin = Origin(
        account=event.sender.account,
        person=person.id,
        audience=person.audience,
        chat=event.chat,
        name=event.sender.name,
        language=person.language or app_language(event.sender),
        message_id=event.message_id,
    )
    return origin, Asker(person, role)
