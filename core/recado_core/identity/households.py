"""Households: people who each agreed to share. Each is an audience, with no chat of its own."""

from dataclasses import dataclass

from pydantic import Field

from recado_core.identity import people
from recado_core.identity.ids import AccountId, AudienceId, PersonId, new_id
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Origin
from recado_core.settings import Settings
from recado_core.storage.declared import (
    Backup,
    Because,
    Data,
    Exporting,
    Forgetting,
    Hashes,
    Moving,
    Permissions,
    Rows,
)
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Batch, Store

KEY = "households"  # id -> Household
_REVISIONS = "households:revisions"  # id -> Household.revision, where a guard can read it


class Resident(Value):
    """Someone who joined, by the account that agreed, or someone who has none, such as a toddler."""

    account: AccountId | None = None
    name: Text = ""  # only of someone with no account
    also_called: tuple[Text, ...] = ()  # nicknames and relations. Several may share "the kids"


class Household(Record):
    id: AudienceId = Field(default_factory=lambda: AudienceId(new_id("h")))
    group: AudienceId | None = None  # its home group
    residents: tuple[Resident, ...] = ()
    cards: str = Field(default_factory=lambda: new_id()[:6])  # only Join cards that carry it work
    last_to_leave: AccountId | None = None  # while it is empty. It is theirs to start again
    revision: str | None = None

    @property
    def accounts(self) -> list[AccountId]:
        return [one.account for one in self.residents if one.account]

    def resident(self, person: Person) -> Resident | None:
        return next((one for one in self.residents if one.account in person.accounts), None)

    def without(self, accounts: tuple[AccountId, ...]) -> "Household":
        return self.but(residents=tuple(r for r in self.residents if r.account not in accounts))


@dataclass(frozen=True)
class Home:
    """A household with its people: those who joined and are members now."""

    household: Household
    people: tuple[Person, ...]

    @property
    def audience(self) -> AudienceId:
        return self.household.id

    @property
    def accounts(self) -> frozenset[AccountId]:
        return frozenset(account for person in self.people for account in person.accounts)


async def get(store: Store, household: str) -> Household | None:
    stored = await store.redis.hget(KEY, household)
    return Household.load(stored) if stored else None


async def every_household(store: Store) -> list[Household]:
    found = map(Household.load, await store.redis.hvals(KEY))
    return sorted(found, key=lambda household: household.id)


def among(hashes: Hashes) -> dict[str, Household]:
    return {name: Household.load(stored) for name, stored in hashes.get(KEY, {}).items()}


async def of(store: Store, person: Person) -> Household | None:
    return next((one for one in await every_household(store) if one.resident(person)), None)


async def of_group(store: Store, group: AudienceId) -> Household | None:
    return next((one for one in await every_household(store) if one.group == group), None)


async def with_people(store: Store, settings: Settings, household: Household) -> Home:
    found = await people.by_accounts(store, household.accounts)
    return Home(household, tuple(one for one in found if people.role_of(one, settings)))


async def home_of(store: Store, settings: Settings, person: Person) -> Home | None:
    household = await of(store, person) if people.role_of(person, settings) else None
    return await with_people(store, settings, household) if household else None


async def reached_from(
    store: Store, settings: Settings, person: Person, origin: Origin
) -> Home | None:
    """Give a person's household where they reach it: in private, and in its home group."""
    home = await home_of(store, settings, person)
    is_in_reach = home and (origin.chat.private or home.household.group == origin.audience)
    return home if is_in_reach else None


def save(batch: Batch, household: Household) -> Household:
    """Save a household. `batch` is refused if it has changed since it was read."""
    require_unchanged(batch, household)
    household = household.but(revision=new_id())
    batch.add("HSET", KEY, household.id, household.dump())
    batch.add("HSET", _REVISIONS, household.id, household.revision or "")
    return household


def require_unchanged(batch: Batch, household: Household) -> None:
    batch.require("HGET", _REVISIONS, household.id, equals=household.revision)


async def _link(move: Moving) -> None:
    """A person is in one household at most, so of two, the one of the code's issuer stays."""
    issuer = await people.get(move.store, PersonId(move.target))
    if issuer and await of(move.store, issuer):
        for household in await every_household(move.store):
            if (left := household.without(move.accounts)) != household:
                save(move.batch, left)


async def _narrow(store: Store, _: Settings, replaced: Hashes) -> None:
    """A group that has stopped being a household's home does not become it again."""
    batch, present = store.batch(), among(replaced)
    for household in await every_household(store):
        if present.get(household.id, household).group != household.group:
            save(batch, household.but(group=None))
    await batch.commit()


async def _forget(event: Forgetting) -> None:
    """Erase the nicknames that were named, and those with no account. `/forget all` takes none."""
    if event.everything or not (household := await get(event.store, event.audience)):
        return
    kept = []
    for one in household.residents:
        names = tuple(name for name in one.also_called if not event.names(name))
        if not one.account and event.names(one.name):
            event.show("household", one.name)
        else:
            kept.append(one.but(also_called=names))
            for name in {*one.also_called} - {*names}:
                event.show("household", name)
    if tuple(kept) != household.residents:
        save(event.batch, household.but(residents=tuple(kept)))


async def _export(event: Exporting) -> Rows:
    household = await get(event.store, event.audience)
    residents = household.residents if household else ()
    return [one.model_dump(mode="json", exclude_defaults=True) for one in residents]


DATA = Data(
    name="people",
    keys=(KEY, _REVISIONS),
    forget=_forget,
    link=_link,
    unlink=Because("The account that agreed stays in it, and any other is out."),
    export=_export,
    retention=Because("It is kept for ever."),
    backup=Backup.ALWAYS,
    permissions=Permissions((KEY,), _narrow),
)
