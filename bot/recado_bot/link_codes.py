"""Taking a link code. Even a stranger may type one: that is how a new account is brought in."""

from recado_core.identity import links, people
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Chat, Outgoing, Sender
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten, visible

_GUESSES_AN_HOUR = 5


async def redeem(
    batch: Batch, settings: Settings, chat: Chat, sender: Sender, language: str, code: str
) -> None:
    def say(key: str, **values: object) -> None:
        outbox.send(batch, Outgoing(chat=chat, text=text(key, language, **values)))

    store, guesses = batch.store, f"link:guesses:{sender.account}"
    made = int(await store.redis.get(guesses) or 0)
    batch.add("INCR", guesses)
    batch.add("EXPIRE", guesses, 3600, "NX")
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
    claim = links.Claim(issuer=issuer, sender=sender, chat=chat, language=language)
    links.claim(batch, claim)
    buttons = [
        Button(label=label(f"link_{choice}", issuer.language), data=f"link:{claim.id}:{choice}")
        for choice in ("yes", "no")
    ]
    name, accounts = shorten(visible(sender.name), 40), ", ".join(typist.accounts)
    card = text("link_card", issuer.language, name=name, accounts=accounts)
    outbox.reply(batch, issuer, card, buttons=[buttons])
    return say("link_confirm_there", account=issuer.account)
