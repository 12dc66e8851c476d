"""The lists that one audience can see, under the names that it knows them by."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from recado_core.storage.collection import Items, Scope
from recado_core.text.catalogue import label, typed
from recado_features.household import members
from recado_features.lists.data import JOINED, LISTS, Checklist, behind, key_of


@dataclass(frozen=True)
class Held:
    list: Checklist
    items: Items[Checklist]  # its owner's
    name: str
    owner: str | None = None  # their name, if the list is someone else's


@dataclass(frozen=True)
class Lists:
    """The lists that an audience reaches, for `ctx.data`."""

    scope: Scope

    async def all(self) -> list[Held]:
        scope, own = self.scope, LISTS(self.scope)
        found = [Held(one, own, one.name) for one in await own.all()]
        if shared_items := self.of_the_household:
            found += [Held(one, shared_items, one.name) for one in await shared_items.all()]
        for joined in await JOINED(scope).all():
            shared = await behind(scope.batch, joined)
            if shared and shared[0].audience != own.audience:
                settings = scope.resources.settings
                # Once its owner is no longer a member, it is the others' own.
                owner = await members.by_account(scope.batch.store, settings, joined.owner)
                found.append(
                    Held(shared[1], shared[0], shared[1].name, owner.name if owner else None)
                )
        own_word = "list_mine" if scope.origin.chat.private else "list_of_guests"
        return _named_apart(found, label(own_word, scope.origin.language))

    @property
    def of_the_household(self) -> Items[Checklist] | None:
        scope, home = self.scope, self.scope.asker.home
        return Items(LISTS, scope.batch, home.audience, scope.origin.account) if home else None

    async def get(self, list_id: str) -> Held | None:
        return next((held for held in await self.all() if held.list.id == list_id), None)

    async def named(self, name: str) -> Held | None:
        """Find a list by its name; or else by another word for it, such as groceries for shopping."""
        every, wanted = await self.all(), key_of(name)
        alike = _synonyms(name)
        found = [held for held in every if key_of(held.name) == wanted]
        return next(iter(found or [held for held in every if key_of(held.name) in alike]), None)


def twin_of(one: Checklist, others: Iterable[Checklist]) -> Checklist | None:
    """Find a list of the same name, or else of another word for it."""
    alike = {key_of(one.name)} | _synonyms(one.name)
    found = [other for other in others if key_of(other.name) in alike]
    return min(found, key=lambda other: key_of(other.name) != key_of(one.name), default=None)


def _synonyms(name: str) -> set[str]:
    kinds = ({key_of(word) for word in kind.split(",")} for kind in typed("list_synonyms"))
    return {word for kind in kinds if key_of(name) in kind for word in kind}


def is_usual(name: str) -> bool:
    """Say whether a name is a usual one, such as shopping, which a model may say for "we need
    milk".
    """
    return bool(_synonyms(name))


def _named_apart(found: list[Held], own_word: str) -> list[Held]:
    """Give lists names that differ.

    Of two with one name, the household's keeps it. Else their own does, unless it is all done.
    """

    def rank(held: Held) -> int:
        if held.list.household:
            return -1
        return 1 if held.owner else 0 if held.list.open or held.list.members else 2

    named: dict[str, Held] = {}
    for held in sorted(found, key=rank):
        others = (f"{held.name} {number}" for number in range(2, len(found) + 2))
        whose = held.owner or (own_word if any(one.list.household for one in found) else None)
        names = (held.name, *([f"{held.name} ({whose})"] if whose else ()), *others)
        name = next(name for name in names if key_of(name) not in named)
        named[key_of(name)] = replace(held, name=name)
    return list(named.values())
