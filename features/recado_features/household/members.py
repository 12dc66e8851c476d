"""Finding another member by the name that their app shows."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.identity.people import Person
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_core.text.catalogue import means, plain
from recado_core.text.markdown import shorten, visible


@dataclass(frozen=True)
class Member:
    person: Person
    name: str  # which no other member has

    @property
    def account(self) -> AccountId:
        return self.person.accounts[0]


def words_of(name: str) -> list[str]:
    return re.findall(r"\w+", plain(name)) or plain(name).split()


async def everyone(store: Store, settings: Settings, *, guests: bool = False) -> list[Member]:
    """Namesakes are told apart by their app and the end of their id."""
    role_of = people.role_in_groups if guests else people.role_of
    found = [one for one in await people.everyone(store) if role_of(one, settings)]
    uses = Counter(tuple(words_of(one.name)) for one in found)

    def named(person: Person) -> Member:
        name = visible(shorten(person.name, 40))
        if uses[tuple(words_of(person.name))] > 1:
            app, _, user = person.accounts[0].partition(":")
            name += f" ({app.title()} {user[-4:] if user.isdecimal() else user})"
        return Member(person, name)

    return [named(one) for one in found]


async def by_account(store: Store, settings: Settings, account: str) -> Member | None:
    """Find a member by account, or give None once they are no longer one."""
    found = await everyone(store, settings)
    return next((one for one in found if account in one.person.accounts), None)


def is_everyone(given: str) -> bool:
    return means("everyone", given)


def is_among(given: str, names: Iterable[str]) -> bool:
    """Say whether a word is one of some nicknames, but for case, accents and an article."""

    def bare(name: str) -> list[str]:
        first, *rest = words_of(name) or [""]
        return rest if rest and means("article", first) else [first, *rest]

    return bool(given.strip()) and any(bare(given) == bare(name) for name in names)


def matching(members: list[Member], given: str) -> list[Member]:
    """List the members who have every word of `given` in their name.

    "Sam" fits Sam, and Sam Lee too.
    """
    if typed := [one for one in members if given.strip() in one.person.accounts]:
        return typed
    wanted = words_of(given)
    return [one for one in members if wanted and {*wanted} <= {*words_of(one.name)}]


def called(members: list[Member], given: str) -> list[Member]:
    """List the members that a name fits.

    A whole name settles it, or no one could reach a plain Sam.
    """
    found = matching(members, given)
    return [one for one in found if words_of(one.name) == words_of(given)] or found


def resembling(members: list[Member], given: str) -> list[Member]:
    def is_near(member: Member) -> bool:
        names, wanted = words_of(member.name), plain(given)
        shortened = len(wanted) > 2 and any(name.startswith(wanted) for name in names)
        return shortened or bool(difflib.get_close_matches(wanted, names, 1, 0.8))

    return [one for one in members if is_near(one)][:5]
