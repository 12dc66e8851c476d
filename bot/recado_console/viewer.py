"""The owner at the console, and whose content they may see or change. Every page asks here."""

from dataclasses import dataclass
from typing import Self

from starlette.exceptions import HTTPException

from recado_console.visit import Visit
from recado_core.identity import groups, households, people
from recado_core.identity.access import Asker
from recado_core.identity.groups import Group
from recado_core.identity.households import Household
from recado_core.identity.ids import AccountId, AudienceId, is_group
from recado_core.identity.people import Person
from recado_core.mailbox import console_chat
from recado_core.mailbox.messages import Origin, Outgoing, Sender
from recado_core.oversight.audit import AuditEvent
from recado_core.people import Role
from recado_core.settings import Settings

HIDDEN = (
    "That is someone else's, so it is hidden. The manual's page on the console says how to show it."
)


@dataclass(frozen=True)
class Viewer:
    settings: Settings
    account: AccountId
    person: Person
    people: dict[str, Person]
    groups: dict[str, Group]
    households: dict[str, Household]

    @classmethod
    async def of(cls, visit: Visit) -> Self:
        """An owner who has never written is stored only once they change something."""
        store, account = visit.store, people.owner_account(visit.settings)
        if (person := await people.by_account(store, account)) is None:
            person = people.newcomer(Sender(account=account, name="Owner"))
            if visit.request.method == "POST":
                person = await people.register(store, person)
        visit.zone = person.zone(visit.settings).key
        return cls(
            visit.settings,
            account,
            person,
            {one.id: one for one in [person, *await people.everyone(store)]},
            {group.id: group for group in await groups.every_group(store)},
            {one.id: one for one in await households.every_household(store)},
        )

    @property
    def asker(self) -> Asker:
        return Asker(self.person, Role.OWNER)

    @property
    def origin(self) -> Origin:
        return self.origin_in(self.person.audience)

    def origin_in(self, audience: AudienceId) -> Origin:
        """Whatever a worker says about such work goes to the console's chat."""
        if not self.may_change(audience):
            raise HTTPException(
                403, "Only your own things, and an enabled group's, can be changed."
            )
        return Origin(
            account=self.account,
            person=self.person.id,
            audience=audience,
            chat=console_chat.chat_of(self.account).but(private=not is_group(audience)),
            name=self.person.name,
            language=self.person.language or "en",
        )

    def sees_all_of(self, audience: str) -> bool:
        shows = self.settings.console_shows
        shared = shows == "groups" and is_group(AudienceId(audience))
        if household := self.households.get(audience):  # its people agreed to no one else
            shared = household.resident(self.person) is not None
        return audience == self.person.audience or shared or shows == "all"

    def sees(self, of: Origin | Outgoing | AuditEvent) -> bool:
        """Say whether the viewer may see a record.

        By account too, since a record keeps its old audience through a link or an unlink.
        """
        own = of.account in self.person.accounts
        if of.audience and is_group(of.audience):
            # They were there when they asked. An audit entry of theirs may have been made here.
            return self.sees_all_of(of.audience) or (own and not isinstance(of, AuditEvent))
        anothers = of.audience in self.people and of.audience != self.person.audience
        return (own and not anothers) or self.settings.console_shows == "all"

    def may_change(self, audience: AudienceId) -> bool:
        """Say whether the viewer may change an audience's things.

        As in a chat, not even an owner changes what is another person's.
        """
        if group := self.groups.get(audience):
            return self.sees_all_of(audience) and group.is_enabled(self.settings)
        return audience == self.person.audience

    @property
    def every_audience(self) -> list[str]:
        return [*self.people, *self.groups, *self.households]

    @property
    def audiences(self) -> list[str]:
        """List the audiences whose memory and files may be opened."""
        return [one for one in self.every_audience if self.sees_all_of(one)]

    def chosen(self, visit: Visit) -> AudienceId:
        """The audience that `?of=` names, or the owner's own."""
        audience = AudienceId(visit["of"]) or self.person.audience
        if audience not in self.every_audience:
            raise HTTPException(404, "There is no such person or group.")
        if not self.sees_all_of(audience):
            raise HTTPException(403, HIDDEN)
        return audience

    def name_of(self, known_as: str) -> str:
        """Give the name of an audience or an account."""
        if group := self.groups.get(known_as):
            return group.title or f"A group on {group.chat.platform.capitalize()}"
        if household := self.households.get(known_as):
            first = next(iter(household.accounts), household.last_to_leave)
            return f"{self.name_of(first or '')}'s household"
        found = (p for p in self.people.values() if known_as == p.id or known_as in p.accounts)
        unknown = known_as if ":" in known_as else "Someone who has left"
        return next((person.name for person in found), unknown)

    def who(self, of: Origin | Outgoing | AuditEvent) -> str:
        name = self.name_of(of.account) if of.account else ""
        if of.audience and is_group(of.audience):
            return f"{name} in {self.name_of(of.audience)}"
        return name
