"""Taking a link code. Even a stranger may type one: that is how a new account is brought in."""

import time

from recado_core.identity import links, people
from recado_core.identity.ids import chat_conversation
from recado_core.identity.people import Person
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat, Outgoing, Press, Sender
from recado_core.mailbox.taps import Tap
from recado_core.settings import Settings
from recado_core.storage import tallies
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, language_of, text
from recado_core.text.markdown import shorten, visible

_GUESSES_AN_HOUR = 5


class LinkTap(Tap, kind="link"):
    claim: str = ""
    choice: str = ""


async def redeem(
    batch: Batch, settings: Settings, chat: Chat, sender: Sender, language: str, code: str
) -> None:
    def say(key: str, **values: object) -> None:
        outbox.send(batch, Outgoing(chat=chat, text=text(key, language, **values)))

    store, made = batch.store, await tallies.count(batch, f"link:guesses:{sender.account}", 3600)
    if made >= _GUESSES_AN_HOUR:
        return say("link_too_many") if made == _GUESSES_AN_HOUR else None
    typist = await people.by_account(store, sender.account) or people.newcomer(sender)
    if people.is_revoked(typist, settings):
        return say("no_access")
    issuer = await links.spend_code(batch, code)
    if issuer is None or (person := await people.by_account(store, issuer.account)) is None:
        return say("link_bad_code", minutes=links.MINUTES)
    if person.id == typist.id:
        return say("link_same_person")
    if links.would_promote(settings, person, typist):
        return say("link_from_owner")
    claim = links.LinkClaim(issuer=issuer, sender=sender, chat=chat, language=language)
    links.claim(batch, claim)
    outbox.send(batch, _card(claim, issuer.chat, issuer.language, typist))
    return outbox.send(batch, _card(claim, chat, language, person))


def _card(claim: links.LinkClaim, chat: Chat, language: str, other: Person) -> Outgoing:
    """Write one side's card.

    Each side is told who the other is, and what that account would get.
    """
    buttons = tuple(
        LinkTap(claim=claim.id, choice=choice).button(label(f"link_{choice}", language))
        for choice in ("yes", "no")
    )
    name, accounts = shorten(visible(other.name), 40), ", ".join(other.accounts)
    card = text("link_card", language, name=name, accounts=accounts)
    return Outgoing(chat=chat, text=card, buttons=(buttons,), language=language)


async def answer(batch: Batch, press: Press, data: str) -> str | None:
    """Take one side's tap. Nothing moves until both have agreed."""
    tap, account = LinkTap.parse(data), press.sender.account
    if (claim := await links.take_claim(batch, tap.claim, account)) is None:
        return label("button_outdated", language_of(press.sender.language))
    issuer = claim.issuer
    sides = {
        issuer.account: (issuer.chat, issuer.language),
        claim.sender.account: (claim.chat, claim.language),
    }
    _, language = sides.pop(account)
    [(other, (other_chat, other_language))] = sides.items()
    if tap.choice != "yes":
        said = text("link_refused", language)
        outbox.send(batch, Outgoing(chat=other_chat, text=text("link_refused", other_language)))
    elif other in claim.agreed:
        said, asked = text("link_confirmed", language), issuer.but(at=time.time())
        # To the main conversation, even from a topic: the job needs that one's lease.
        links.LINK.post(
            batch, chat_conversation(issuer.audience), asked, links.Tries(), claim.dump()
        )
    else:
        said = text("link_confirm_there", language, account=other)
        links.claim(batch, claim.but(agreed=(account,)))
    outbox.send(batch, Outgoing(chat=press.chat, text=said, rewrites=press.message_id))
    return None
