"""People: who is behind an account, and what role they have."""

from enum import StrEnum
from zoneinfo import ZoneInfo

from recado_core.ids import AccountId, AudienceId, PersonId, new_id
from recado_core.messages import Sender
from recado_core.records import Record, Text
from recado_core.settings import Settings
from recado_core.store import Batch, Conflict, Store

_PEOPLE = "people"  # person id -> Person
_ACCOUNTS = "accounts"  # account -> person id

# Whoever can run `recado chat` can read the disk, so they are an owner.
TERMINAL_OWNER = AccountId("terminal:owner")


class Role(StrEnum):
    OWNER = "owner"
    MEMBER = "member"
    GUEST = "guest"  # known only from an allowed group


class Person(Record):
    id: PersonId
    accounts: tuple[AccountId, ...]
    name: Text
    timezone: str | None = None
    language: str | None = None  # None follows their app

    @property
    def audience(self) -> AudienceId:
        """Where everything that they do in private is kept."""
        return AudienceId(self.id)

    def zone(self, settings: Settings) -> ZoneInfo:
        return ZoneInfo(self.timezone or settings.timezone)


def role_of(person: Person, settings: Settings) -> Role | None:
    """Their role in private, or None for no access. Never stored, so a change applies at once."""
    accounts = set(person.accounts)
    if accounts & {*settings.owners, TERMINAL_OWNER}:
        return Role.OWNER
    if "*" in settings.allow or accounts & set(settings.allow):
        return Role.MEMBER
    return None


def owner_account(settings: Settings) -> AccountId:
    """The account that the terminal speaks as."""
    return AccountId(settings.owners[0]) if settings.owners else TERMINAL_OWNER


async def get(store: Store, person: PersonId) -> Person | None:
    stored = await store.redis.hget(_PEOPLE, person)
    return Person.load(stored) if stored else None


async def by_account(store: Store, account: AccountId) -> Person | None:
    person = await store.redis.hget(_ACCOUNTS, account)
    return await get(store, person) if person else None


def newcomer(sender: Sender) -> Person:
    """The person that an unknown account would be. Nothing is stored until `register`."""
    return Person(id=PersonId(new_id("p")), accounts=(sender.account,), name=sender.name)


async def register(store: Store, person: Person) -> Person:
    """Store a newcomer. If another process got there first, its person is the one returned."""
    batch = store.batch()
    batch.require("HGET", _ACCOUNTS, person.accounts[0], equals=None)
    save(batch, person)
    try:
        await batch.commit()
    except Conflict:
        return await by_account(store, person.accounts[0]) or await register(store, person)
    return person


def save(batch: Batch, person: Person) -> None:
    batch.add("HSET", _PEOPLE, person.id, person.dump())
    for account in person.accounts:
        batch.add("HSET", _ACCOUNTS, account, person.id)
