"""Pairing. A stranger gets one short message a day, and the owners a few requests an hour."""

import logging

from recado_core.identity import contacts, people, roles
from recado_core.identity.roles import Knock
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Chat, Outgoing, Sender
from recado_core.mailbox.taps import Tap
from recado_core.settings import Settings
from recado_core.storage import tallies
from recado_core.storage.lease import Lease
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, language_of, text
from recado_core.text.markdown import shorten, visible

log = logging.getLogger(__name__)

_CARDS = "knocks:cards"  # how many went out this hour
_CARDS_AN_HOUR = 3


async def turn_away(batch: Batch, settings: Settings, chat: Chat, sender: Sender) -> None:
    account = sender.account
    if await batch.store.redis.exists(f"stranger:{account}"):
        return
    batch.add("SET", f"stranger:{account}", 1, "EX", 86_400)
    notice = text("stranger", language_of(sender.language), account=account)
    outbox.send(batch, Outgoing(chat=chat, text=notice))
    await _ask_the_owners(batch, settings, chat, sender)


async def may_invite(lease: Lease, settings: Settings, chat: Chat, sender: Sender) -> bool:
    person = await people.by_account(lease.store, sender.account) or people.newcomer(sender)
    batch, allowed = lease.batch(), people.role_of(person, settings) is not None
    if allowed:  # it may take the place of a chat that they left
        contacts.note_open(batch, chat, person.audience)
    else:
        await _ask_the_owners(batch, settings, chat, sender)
    await batch.commit()
    return allowed


async def _ask_the_owners(batch: Batch, settings: Settings, chat: Chat, sender: Sender) -> None:
    """Ask the owners about a stranger: once a week for each account, and never for one that was
    revoked.
    """
    store, account = batch.store, sender.account
    if await store.redis.exists(f"knocked:{account}"):
        return
    if (known := await people.by_account(store, account)) and people.is_revoked(known, settings):
        return
    log.info("Turned %s away. /people or RECADO_ALLOW lets them in.", account)
    batch.add("SET", f"knocked:{account}", 1, "EX", roles.KNOCK_SECONDS)
    sender = sender.but(name=shorten(visible(sender.name), 40))
    knock = Knock(sender=sender, chat=chat, language=language_of(sender.language))
    roles.note_knock(batch, knock)
    if (sent := await tallies.count(batch, _CARDS, 3600)) >= _CARDS_AN_HOUR:
        return
    for owner in await contacts.owners(store, settings):
        card, buttons = knock_card(knock, owner.language)
        if sent == _CARDS_AN_HOUR - 1:
            card += f"\n\n{text('knock_last', owner.language)}"
        outbox.reply(batch, owner, card, buttons=[buttons])


class KnockTap(Tap, kind="knock"):
    knock: str
    choice: str = ""  # with none, the card is shown


def knock_card(knock: Knock, language: str) -> tuple[str, list[Button]]:
    buttons = [
        KnockTap(knock=knock.id, choice=choice).button(label(f"knock_{choice}", language))
        for choice in ("admit", "ignore")
    ]
    return text("knock", language, name=knock.sender.name, account=knock.sender.account), buttons
