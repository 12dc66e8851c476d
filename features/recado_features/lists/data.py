"""Lists as they are stored. A shared one stays with its owner, and the others keep its id."""

import re
from datetime import date
from typing import Literal

from pydantic import Field

from recado_core.handlers import JobType
from recado_core.identity import people
from recado_core.identity.ids import AccountId, AudienceId, new_id
from recado_core.mailbox.messages import Origin
from recado_core.mailbox.taps import Tap
from recado_core.storage.collection import Collection, Item, Items, OnForget, OnLink
from recado_core.storage.declared import Exporting, Forgetting, Moving, Rows
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Batch
from recado_core.text.catalogue import plain, typed
from recado_features.household.letters import Offer

MOST_ENTRIES = 300
LONGEST_ENTRY = 200
LONGEST_NAME = 40


class ListItem(Value):
    id: str = Field(default_factory=lambda: new_id()[:8])
    text: Text
    by: AccountId
    due: date | None = None
    done_at: float | None = None
    untrusted: bool = False  # a model wrote it with a third party's text in view
    adopted: bool = False  # it came to a household from elsewhere, so its author may be a guest


class Card(Value):
    """A message that shows the list, and is kept up to date."""

    origin: Origin
    handle: str
    page: int
    at: float


class Checklist(Item):
    name: Text
    untrusted: bool = False  # its name is
    entries: tuple[ListItem, ...] = ()
    members: tuple[AccountId, ...] = ()  # with whom its owner shares it
    household: AudienceId | None = None  # whose it is. Such a list stays while it is empty
    cards: tuple[Card, ...] = ()
    changed_at: float = 0

    @property
    def is_shared(self) -> bool:
        return bool(self.members or self.household)

    @property
    def open(self) -> list[ListItem]:
        return [entry for entry in self.entries if entry.done_at is None]


class Joined(Item):
    """Someone else's list that a person has accepted.

    Its id is the list's. It gives access only while that list names `account` too.
    """

    owner: AccountId


class ListBefore(Value):
    """What one change to a list touched, so that undoing it leaves the others' later changes."""

    id: str
    household: AudienceId | None = None
    deleted: Checklist | None
    made: bool = False  # there was no such list
    entries: tuple[ListItem, ...]  # as they were
    added: tuple[str, ...]
    members_added: tuple[AccountId, ...]
    members_removed: tuple[AccountId, ...]


def key_of(name: str) -> str:
    """Equal for "Shopping" and "my shopping list"."""
    words = re.findall(r"\w+", plain(name))
    return "".join([word for word in words if word not in typed("list_filler")] or words) or name


def store_or_drop(items: Items[Checklist], changed: Checklist) -> None:
    """A list with nothing on it and no one to share it with is no list."""
    if changed.entries or changed.is_shared:
        items.put(changed)
    elif changed.revision:
        items.remove(changed)


async def behind(batch: Batch, joined: Joined) -> tuple[Items[Checklist], Checklist] | None:
    if owner := await people.by_account(batch.store, joined.owner):
        items = Items(LISTS, batch, owner.audience, joined.owner)
        if (found := await items.get(joined.id)) and joined.account in found.members:
            return items, found
    return None


async def joined_by(batch: Batch, audience: AudienceId) -> list[tuple[Items[Checklist], Checklist]]:
    found = [await behind(batch, one) for one in await JOINED.of(batch.store, audience)]
    return [one for one in found if one and one[0].audience != audience]


def _rows(one: Checklist) -> Rows:
    return [
        {"list": one.name, "text": entry.text, "done": entry.done_at is not None}
        | ({"due": entry.due.isoformat()} if entry.due else {})
        | ({"shared_with": list(one.members)} if one.members else {})
        for entry in one.entries
    ]


class _Lists(Collection[Checklist]):
    """Forget, link and export go entry by entry."""

    async def _forget(self, event: Forgetting) -> None:
        own = Items(self, event.batch, event.audience, event.origin.account)
        every = [(own, one) for one in await own.all()]
        for items, one in every + await joined_by(event.batch, event.audience):
            whole = event.names(one.name)
            # From another's list, only what they themselves added.
            gone = [
                entry
                for entry in one.entries
                if (event.may_erase(entry.by) if items is own else entry.by in event.accounts)
                and (whole or event.names(entry.text))
            ]
            left = one.but(entries=tuple(entry for entry in one.entries if entry not in gone))
            if whole and (items is own or event.everything):
                staying = () if items is own else {*one.members} - {*event.accounts}
                left = left.but(members=tuple(sorted(staying)))
            if whole and not (event.everything or left.entries):
                left = left.but(household=None)  # so that its name goes too
            if left != one:
                store_or_drop(items, left)
            for entry in gone:
                event.show("lists", f"{one.name}: {entry.text}")

    async def _move(self, move: Moving) -> None:
        """A shared list goes whole with its owner. Any other is divided by who added what."""
        source = Items(self, move.batch, move.source, move.accounts[0])
        target = Items(self, move.batch, move.target, move.accounts[0])
        there = {key_of(one.name): one for one in await target.all() if not one.members}
        for one in await source.all():
            if one.members:
                if one.account in move.accounts:
                    source.remove(one)
                    target.put(one.but(revision="", cards=()))
                continue
            person = await people.by_account(move.store, move.accounts[0])
            known = person.accounts if person else ()
            # What a former member added goes with the list's owner.
            whose = {e: e.by if e.by in known else one.account for e in one.entries}
            going = tuple(entry for entry, by in whose.items() if by in move.accounts)
            staying = tuple(entry for entry in one.entries if entry not in going)
            keeper = whose[staying[0]] if staying and one.account in move.accounts else one.account
            store_or_drop(source, one.but(entries=staying, account=keeper, cards=()))
            if going and (twin := there.pop(key_of(one.name), None)):
                target.put(twin.but(entries=twin.entries + going))
            elif going:
                new = one.but(id=new_id() if staying else one.id, revision="", cards=())
                target.put(new.but(entries=going, account=whose[going[0]]))

    async def _export(self, event: Exporting) -> Rows:
        joined = [one.but(members=()) for _, one in await joined_by(event.batch, event.audience)]
        every = await self.of(event.store, event.audience) + joined
        return [row for one in every for row in _rows(one)]


def _still_shared(saved: Checklist | None, present: Checklist | None) -> Checklist | None:
    members = present.members if present else ()
    return saved and saved.but(members=tuple(one for one in saved.members if one in members))


LISTS = _Lists(
    name="lists",
    item=Checklist,
    wording=lambda one: one.name,
    on_forget=OnForget.DELETE,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=50,
    restored_over=_still_shared,
)
JOINED = Collection(
    name="lists_joined",
    item=Joined,
    wording=lambda joined: joined.owner,
    on_forget=OnForget.ONLY_WITH_EVERYTHING,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=200,
)
UNDO = JobType("undo.list", ListBefore)
SHARED = JobType("lists.shared", Offer)


class ListTap(Tap, kind="list"):
    action: Literal["open", "page", "all", "clear", "tick", "untick", "share"]
    checklist: str = ""
    item: str = ""
    page: int = 0
