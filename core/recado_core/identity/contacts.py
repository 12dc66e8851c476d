"""Where to write to someone who has not just asked: the private chat that they last used."""

from recado_core.identity import people
from recado_core.identity.ids import AccountId, AudienceId, PersonId
from recado_core.identity.people import Person
from recado_core.mailbox.messages import APPS, Chat, Origin, Sender
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage.declared import wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import FALLBACK

_CONTACTS = "contacts"  # account -> _Contact
_LANGUAGES = "contacts:languages"  # account -> language, as seen before they wrote in private
_CLOSED = "contacts:closed"  # addresses of the private chats that take nothing from the bot
_UNREACHABLE = "contacts:unreachable"  # audiences that have no other chat
# On these apps an account's id is enough to reach it, once it has opened a chat with the bot.
_CHAT_OF_USER = {"telegram": "{}", "discord": "@{}"}


class _Contact(Record):
    chat: Chat
    language: str
    at: float = 0


def note(batch: Batch, origin: Origin) -> None:
    note_open(batch, origin.chat, origin.audience)
    if origin.chat.private and origin.account.startswith(f"{origin.chat.platform}:"):
        contact = _Contact(
            chat=origin.chat.but(thread=None), language=origin.language, at=origin.at
        )
        batch.add("HSET", _CONTACTS, origin.account, contact.dump())
    elif not origin.chat.private:
        note_language(batch, origin.account, origin.language)


def note_language(batch: Batch, account: AccountId, language: str) -> None:
    batch.add("HSET", _LANGUAGES, account, language)


def note_open(batch: Batch, chat: Chat, audience: AudienceId | None) -> None:
    batch.add("SREM", _CLOSED, chat.address)
    if audience and chat.platform in APPS:
        batch.add("SREM", _UNREACHABLE, audience)


async def note_closed(
    batch: Batch, settings: Settings, chat: Chat, audience: AudienceId | None
) -> Origin | None:
    """The bot was blocked, or the chat was left. Returns another way to its person, if any."""
    other = None
    if chat.private and audience:
        batch.add("SADD", _CLOSED, chat.address)
        other = await another_way(batch.store, settings, chat, audience)
    if audience and other is None:
        batch.add("SADD", _UNREACHABLE, audience)
    return other


async def has_written(store: Store, person: Person) -> bool:
    """Say whether someone has opened a private chat. Until then, an app may refuse our messages."""
    return any(await store.redis.hmget(_CONTACTS, person.accounts))


async def language_of(store: Store, person: Person, account: AccountId) -> str:
    """Give the language for someone who is known from a group, or who asked to be let in."""
    return person.speaks or await store.redis.hget(_LANGUAGES, account) or FALLBACK


async def is_unreachable(store: Store, origin: Origin) -> bool:
    """Say whether work that no one has just asked for would be wasted.

    It ends when they come back.
    """
    return bool(await store.redis.sismember(_UNREACHABLE, origin.audience))


async def another_way(
    store: Store, settings: Settings, chat: Chat, audience: AudienceId
) -> Origin | None:
    person = await people.get(store, PersonId(audience))
    if person is None or people.role_of(person, settings) is None:
        return None
    return await reach(store, settings, person, besides=chat)


async def reach(
    store: Store, settings: Settings, person: Person, *, besides: Chat | None = None
) -> Origin | None:
    """An origin for `outbox.reply`. None if no app that is set up has an open chat with them."""
    found: list[tuple[_Contact, AccountId]] = []
    stored = await store.redis.hmget(_CONTACTS, person.accounts)
    for account, contact in zip(person.accounts, stored, strict=True):
        platform, _, user = account.partition(":")
        if platform not in settings.platforms:
            continue
        if contact:
            found.append((_Contact.load(contact), account))
        elif platform in _CHAT_OF_USER:
            chat = Chat(platform=platform, id=_CHAT_OF_USER[platform].format(user))
            language = await language_of(store, person, account)
            found.append((_Contact(chat=chat, language=language), account))
    closed = {*await store.redis.smembers(_CLOSED), besides and besides.address}
    if not (found := [pair for pair in found if pair[0].chat.address not in closed]):
        return None
    last, account = max(found, key=lambda pair: pair[0].at)
    return Origin(
        account=account,
        person=person.id,
        audience=person.audience,
        chat=last.chat,
        name=person.name,
        language=person.speaks or last.language,
    )


async def owners(store: Store, settings: Settings) -> list[Origin]:
    """Give one origin for each owner who can be reached, even one who has not yet written."""
    found = await _every_owner(store, settings)
    return [origin for person in found if (origin := await reach(store, settings, person))]


async def owners_on(store: Store, settings: Settings, platform: str) -> dict[str, str]:
    """The language of each owner who has written on one app, by the id of their chat there."""
    return {
        contact.chat.id: person.speaks or contact.language
        for person in await _every_owner(store, settings)
        for stored in await store.redis.hmget(_CONTACTS, person.accounts)
        if stored and (contact := _Contact.load(stored)).chat.platform == platform
    }


async def _every_owner(store: Store, settings: Settings) -> list[Person]:
    known = await people.everyone(store)
    unseen = {*settings.owners} - {account for person in known for account in person.accounts}
    known += [people.newcomer(Sender(account=AccountId(a), name=a)) for a in sorted(unseen)]
    return [person for person in known if people.role_of(person, settings) is Role.OWNER]


DATA = wordless(
    "where each account is reached", _CONTACTS, _LANGUAGES, _CLOSED, _UNREACHABLE, lasts="for ever"
)
