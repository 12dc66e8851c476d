"""People: who is behind an account, and what role they have."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from pydantic import Field

from recado_core.identity.ids import AccountId, AudienceId, PersonId, new_id
from recado_core.mailbox.messages import Chat, Sender
from recado_core.people import Role as Role  # docs/development.md has shown it here too
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data, Exporting, Hashes, Rows
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import language_of
from recado_core.text.spotting import written_in

KEY = "people"  # person id -> Person
_ACCOUNTS = "accounts"  # account -> person id
_REVISIONS = "people:revisions"  # person id -> Person.revision, where a guard can read it

# Whoever can run `recado chat` can read the disk, so they are an owner.
TERMINAL_OWNER = AccountId("terminal:owner")


class Person(Record):
    id: PersonId
    accounts: tuple[AccountId, ...]
    name: Text
    called: Text | None = None  # what they asked to be called; `name` is their app's
    town: Text | None = None  # as `places.find_town` finds it
    timezone: str | None = None
    language: str | None = None  # the one that they chose
    writes_in: str | None = None  # the one last seen in their messages, once it was not their app's
    # What an owner decided, with None for revoked. It is by account, so that an unlink divides it.
    grants: dict[AccountId, Role | None] = Field(default_factory=dict)
    revision: int = 0  # how often this record has been saved

    @property
    def audience(self) -> AudienceId:
        """Name where everything that they do in private is kept."""
        return AudienceId(self.id)

    @property
    def speaks(self) -> str | None:
        """The language for our own messages. None follows their app."""
        return self.language or self.writes_in

    def zone(self, settings: Settings) -> ZoneInfo:
        return ZoneInfo(self.timezone or settings.timezone)


def is_configured_owner(person: Person, settings: Settings) -> bool:
    """Say whether the settings name this person as an owner.

    No one can change such an owner's role from a chat.
    """
    return bool({*person.accounts} & {*settings.owners, TERMINAL_OWNER})


def is_revoked(person: Person, settings: Settings) -> bool:
    return None in person.grants.values() and not is_configured_owner(person, settings)


def role_of(person: Person, settings: Settings) -> Role | None:
    """Give a person's role in private, or None for no access.

    Work never carries it, so a change applies at once.
    """
    if is_configured_owner(person, settings):
        return Role.OWNER
    if is_revoked(person, settings):
        return None
    roles = {
        person.grants.get(account, Role.MEMBER if {"*", account} & {*settings.allow} else None)
        for account in person.accounts
    }
    return next((role for role in (Role.OWNER, Role.MEMBER) if role in roles), None)


def role_in_groups(person: Person, settings: Settings) -> Role | None:
    return None if is_revoked(person, settings) else role_of(person, settings) or Role.GUEST


def owner_account(settings: Settings) -> AccountId:
    """The account that the terminal speaks as."""
    return AccountId(settings.owners[0]) if settings.owners else TERMINAL_OWNER


async def get(store: Store, person: PersonId) -> Person | None:
    stored = await store.redis.hget(KEY, person)
    return Person.load(stored) if stored else None


async def by_account(store: Store, account: AccountId) -> Person | None:
    person = await store.redis.hget(_ACCOUNTS, account)
    return await get(store, person) if person else None


async def by_accounts(store: Store, accounts: Sequence[AccountId]) -> list[Person]:
    """Find the people behind some accounts, each once and in order."""
    ids = await store.redis.hmget(_ACCOUNTS, accounts) if accounts else []
    ids = list(dict.fromkeys(filter(None, ids)))
    stored = await store.redis.hmget(KEY, ids) if ids else []
    return [Person.load(one) for one in stored if one]


async def everyone(store: Store) -> list[Person]:
    found = [Person.load(stored) for stored in await store.redis.hvals(KEY)]
    return sorted(found, key=lambda person: (person.name.casefold(), person.id))


def among(hashes: Hashes) -> list[Person]:
    return [Person.load(stored) for stored in hashes.get(KEY, {}).values()]


def newcomer(sender: Sender) -> Person:
    """The person that an unknown account would be. Nothing is stored until `register`."""
    return Person(id=PersonId(new_id("p")), accounts=(sender.account,), name=sender.name)


async def register(store: Store, person: Person) -> Person:
    """Store a newcomer. If another process got there first, its person is the one returned."""
    batch = store.batch()
    saved = save(batch, person)
    try:
        await batch.commit()
    except Conflict:
        return await by_account(store, person.accounts[0]) or await register(store, person)
    return saved


async def follow_name(store: Store, person: Person, sender: Sender, chat: Chat) -> Person:
    """Keep the name that their first app shows in private. Raises `Conflict`.

    A group may know them by a nickname, and the terminal and the console do not know their name.
    """
    first = next((account for account in person.accounts if account != TERMINAL_OWNER), None)
    on_that_app = sender.account == first and sender.account.startswith(f"{chat.platform}:")
    unnamed = person.name in person.accounts  # they were given a role before they wrote
    if sender.name == person.name or not (on_that_app and (chat.private or unnamed)):
        return person
    renamed = save(batch := store.batch(), person.but(name=sender.name))
    await batch.commit()
    return renamed


async def follow_language(store: Store, person: Person, reported: str | None, said: str) -> Person:
    """Keep the language that they write in, where `said` plainly shows it. Raises `Conflict`."""
    if written_in(said) in (None, person.writes_in or language_of(reported)):
        return person
    changed = save(batch := store.batch(), person.but(writes_in=written_in(said)))
    await batch.commit()
    return changed


def require_unchanged(batch: Batch, person: Person) -> None:
    """Refuse `batch` if they have been linked, unlinked or given a role since they were read."""
    batch.require("HGET", _REVISIONS, person.id, equals=person.revision or None)


def save(batch: Batch, person: Person) -> Person:
    """Save a person. `batch` is refused if the record has changed since it was read."""
    if person.revision == 0:
        batch.require("HGET", _ACCOUNTS, person.accounts[0], equals=None)
    return write(batch, person)


def write(batch: Batch, person: Person) -> Person:
    """Save a person like `save`, but it may take accounts from someone else."""
    require_unchanged(batch, person)
    person = person.but(revision=person.revision + 1)
    batch.add("HSET", KEY, person.id, person.dump())
    batch.add("HSET", _REVISIONS, person.id, person.revision)
    for account in person.accounts:
        batch.add("HSET", _ACCOUNTS, account, person.id)
    return person


def remove(batch: Batch, person: Person) -> None:
    """Remove someone whose accounts now belong to another person."""
    require_unchanged(batch, person)
    batch.add("HDEL", KEY, person.id)
    batch.add("HDEL", _REVISIONS, person.id)


async def _export(event: Exporting) -> Rows:
    person = await get(event.store, PersonId(event.audience))
    return [person.model_dump(mode="json", exclude={"v", "id", "revision"})] if person else []


_THE_MOVE_ITSELF = Because("Changing these records is what a link or an unlink is.")
DATA = Data(
    name="settings",
    keys=(KEY, _ACCOUNTS, _REVISIONS),
    forget=Because("Who someone is, and their rights, stay. They change their own settings."),
    link=_THE_MOVE_ITSELF,
    unlink=_THE_MOVE_ITSELF,
    export=_export,
    retention=Because("It is kept for ever."),
    backup=Backup.ALWAYS,
)
