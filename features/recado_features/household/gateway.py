"""An invitation's code, which may come from someone who has not been let in."""

from recado_bot.commands import before_admission
from recado_core.identity import contacts, people, roles
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Incoming, Origin, Outgoing
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage import tallies
from recado_core.storage.store import Batch
from recado_core.text.catalogue import language_of, text
from recado_features.household import invitations


@before_admission.append
async def redeem(batch: Batch, settings: Settings, message: Incoming) -> bool:
    """Let in whoever sends a code in private, bare or as Telegram's `/start CODE`."""
    if not (message.chat.private and (code := invitations.CODE.search(message.text))):
        return False
    sender, store = message.sender, batch.store
    person = await people.by_account(store, sender.account) or people.newcomer(sender)
    is_only_the_code = message.text.strip().removeprefix("/start").strip() == code[0]
    if people.role_of(person, settings) and not is_only_the_code:
        return False  # a member may be asking about it
    language = person.speaks or language_of(sender.language)
    found = await invitations.behind(batch, code[0])
    if (
        found is None
        or people.is_revoked(person, settings)
        or not await _holds(batch, settings, found[0])
    ):
        if people.role_of(person, settings) or await _is_first_try(batch, message):
            outbox.send(
                batch, Outgoing(chat=message.chat, text=text("household_bad_code", language))
            )
        return True
    if found[1].resident(person):  # such as its sender, trying the link, which stays good
        outbox.send(batch, Outgoing(chat=message.chat, text=text("household_already", language)))
        return True
    invitations.use_up(batch, code[0])
    if people.role_of(person, settings) is None:
        person = await roles.set_role(batch, settings, person, Role.MEMBER, welcome=False)
    elif not person.revision:
        person = people.save(batch, person)
    origin = Origin(
        account=sender.account,
        person=person.id,
        audience=person.audience,
        chat=message.chat,
        name=sender.name,
        language=language,
    )
    contacts.note(batch, origin)
    arrival = invitations.Arrival(household=found[1].id)
    invitations.ARRIVED.post(batch, origin.conversation, origin, arrival)
    return True


async def _holds(batch: Batch, settings: Settings, invitation: invitations.Invitation) -> bool:
    """A card's invitation is no code, and a code admits only while an owner stands behind it."""
    inviter = await people.by_account(batch.store, invitation.by)
    is_owners = inviter is not None and people.role_of(inviter, settings) is Role.OWNER
    return is_owners and not (invitation.account or invitation.group)


async def _is_first_try(batch: Batch, message: Incoming) -> bool:
    return not await tallies.count(batch, f"hint:code:{message.chat.address}", 3600)
