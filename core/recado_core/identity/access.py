"""The rights that a piece of work runs with. They are looked up as it runs, never carried."""

from dataclasses import dataclass

from recado_core.identity import groups, households, people
from recado_core.identity.households import Home
from recado_core.identity.ids import AccountId
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Origin
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage.store import Store


@dataclass(frozen=True)
class Asker:
    person: Person
    role: Role
    home: Home | None = None  # their household, if they reach it from where they asked

    @property
    def trusts(self) -> frozenset[AccountId]:
        """The accounts whose own words are no third party's: theirs, and their household's."""
        return frozenset(self.person.accounts) | (self.home.accounts if self.home else frozenset())

    @property
    def is_owner(self) -> bool:
        return self.role is Role.OWNER

    @property
    def confined_to(self) -> tuple[AccountId, ...] | None:
        """The accounts whose things a guest may change or take away. None for anyone else."""
        return self.person.accounts if self.role is Role.GUEST else None

    def may_change(self, whose: AccountId | None) -> bool:
        return self.confined_to is None or whose in self.confined_to


async def asker_of(store: Store, settings: Settings, origin: Origin) -> Asker | None:
    """Look up who asked, or give None if they have lost their access since."""
    person = await people.by_account(store, origin.account)
    if person is None:
        return None
    if origin.chat.private:
        # After an unlink, work that was left behind must not run in what is now another's audience.
        role = people.role_of(person, settings) if origin.audience == person.audience else None
    else:
        group = await groups.get(store, origin.audience)
        enabled = group is not None and group.is_enabled(settings)
        role = people.role_in_groups(person, settings) if enabled else None
    if role is None:
        return None
    return Asker(person, role, await households.reached_from(store, settings, person, origin))
