"""What becomes of a message that its chat would not take: another way, or a report."""

import logging

from recado_bot.adapters.base import ChatClosed
from recado_bot.delivery.attempts import DeliveryState, GaveUp
from recado_core.identity import audiences, contacts, people
from recado_core.identity.ids import AccountId
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import APPS, Chat, Origin, Outgoing
from recado_core.storage.store import Batch
from recado_core.text.catalogue import Phrase, text

log = logging.getLogger(__name__)

# Between reports about one chat.
_QUIET_SECONDS = 600
_QUIET_ONCE_CLOSED = 7 * 86_400


def readdressed(message: Outgoing, chat: Chat) -> Outgoing:
    """The old chat's message ids name other messages in the new one."""
    ids = ("reply_to", "deletes", "reaction", "rewrites", "handle", "supersedes")
    return message if chat == message.chat else message.but(chat=chat, **dict.fromkeys(ids))


async def send_another_way(
    batch: Batch, shared: DeliveryState, message: Outgoing, error: Exception
) -> bool:
    """Reroute a message to the person whom it is for: in another app, or in private if their group
    is gone.
    """
    chat, audience, other = message.chat, message.audience, None
    if chat.platform not in APPS:
        return False
    if isinstance(error, ChatClosed):
        other = await contacts.note_closed(batch, shared.settings, chat, audience)
        if not chat.private:
            return await _send_to_those_named(batch, shared, message)
    elif isinstance(error, GaveUp) and chat.private and audience and not message.rerouted:
        other = await contacts.another_way(batch.store, shared.settings, chat, audience)
    if other:
        log.info("Sending to %s in place of %s: %s", other.chat.address, chat.address, error)
        outbox.send(batch, readdressed(message, other.chat).but(rerouted=True))
    return other is not None


async def _send_to_those_named(batch: Batch, shared: DeliveryState, message: Outgoing) -> bool:
    found = [await _in_private(batch, shared, account) for account in message.notifies]
    for own in {one.person: one for one in found if one}.values():
        # Its buttons would work only in the group.
        outbox.reply(batch, own, message.text, file=message.file, rerouted=True)
    return bool(found) and all(found)


async def _in_private(
    batch: Batch, shared: DeliveryState, account: AccountId | None
) -> Origin | None:
    person = await people.by_account(batch.store, account) if account else None
    if person is None or people.role_of(person, shared.settings) is None:
        return None
    return await contacts.reach(batch.store, shared.settings, person)


async def report(
    batch: Batch,
    shared: DeliveryState,
    message: Outgoing,
    error: Exception,
    *,
    of_file: bool = False,
) -> None:
    """Keep it for the console, and tell its person and the owners, who are not shown its words."""
    chat, cause = message.chat, str(error)
    reason = cause if isinstance(cause, Phrase) else shared.redact(cause)  # ours hold no secret
    log.warning("Could not deliver to %s: %s", chat.address, reason)
    if message.is_report:
        return
    outbox.note_failure(batch, message, reason)
    if of_file and message.file:
        notice = text("file_not_sent", message.language, name=message.file.name, reason=reason)
        whose = {"audience": message.audience, "account": message.account}
        outbox.send(batch, Outgoing(chat=chat, text=notice).but(language=message.language, **whose))
    reported = f"hint:undelivered:{chat.address}"
    # One with no audience is for a stranger.
    if message.audience is None or await batch.store.redis.exists(reported):
        return
    lasting = isinstance(error, ChatClosed) and not message.reply_to  # no one there is trying
    batch.add("SET", reported, 1, "EX", _QUIET_ONCE_CLOSED if lasting else _QUIET_SECONDS)
    name = await audiences.name_of(batch.store, message.audience)
    own = await _in_private(batch, shared, message.account)
    concerned = [*await contacts.owners(batch.store, shared.settings), *([own] if own else [])]
    for origin in {one.person: one for one in concerned}.values():
        if isinstance(error, ChatClosed) and origin.chat.address == chat.address:
            continue
        if of_file and own and origin.person == own.person:  # told above
            continue
        key = "undelivered_yours" if origin.audience == message.audience else "undelivered"
        outbox.reply(
            batch, origin, text(key, origin.language, name=name, reason=reason), is_report=True
        )
