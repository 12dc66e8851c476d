"""Changing a list's items, and taking a change back."""

from dataclasses import dataclass, field
from datetime import date

from recado_core.identity.access import Asker
from recado_core.identity.ids import AccountId
from recado_core.oversight import undo
from recado_core.process import clock
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import label, plain
from recado_features.lists.data import UNDO, Checklist, ListBefore, ListItem


@dataclass
class Edit:
    """What was done is kept, to tell the person."""

    entries: list[ListItem]
    added: list[ListItem] = field(default_factory=list)
    ticked: list[ListItem] = field(default_factory=list)
    removed: list[ListItem] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)  # no item has those words

    def add(self, text: str, by: AccountId, due: date | None, *, untrusted: bool) -> None:
        """Add an item.

        One that is there already is not doubled: it is opened again, and takes the new date.
        """
        entry = ListItem(text=text, by=by, due=due, untrusted=untrusted)
        if twin := next((e for e in self.entries if plain(e.text) == plain(text)), None):
            entry = twin.but(done_at=None, due=due or (None if twin.done_at else twin.due))
            self.entries[self.entries.index(twin)] = entry
        else:
            self.entries.append(entry)
        if entry not in self.added:
            self.added.append(entry)

    def tick(self, given: str) -> None:
        if entry := self._meant(given):
            self.ticked.append(entry.but(done_at=entry.done_at or clock.now()))
            self.entries[self.entries.index(entry)] = self.ticked[-1]

    def remove(self, given: str) -> None:
        if entry := self._meant(given):
            self.entries.remove(entry)
            self.removed.append(entry)

    def _meant(self, given: str) -> ListItem | None:
        """Find the item with exactly these words, but for case and accents."""
        found = next((entry for entry in self.entries if plain(entry.text) == plain(given)), None)
        if found is None:
            self.unclear.append(given)
        return found


def remember(scope: Scope, was: Checklist, now: Checklist) -> None:
    """Record a change to a list, for /undo."""
    known = {entry.id for entry in was.entries}
    before = ListBefore(
        id=was.id,
        deleted=None if now.entries or now.members else was.but(entries=(), members=(), cards=()),
        entries=tuple(entry for entry in was.entries if entry not in now.entries),
        added=tuple(entry.id for entry in now.entries if entry.id not in known),
        members_added=tuple({*now.members} - {*was.members}),
        members_removed=tuple({*was.members} - {*now.members}),
    )
    if was != now:
        summary = label("undo_list", scope.origin.language, name=was.name)
        undo.remember(scope.batch, scope.origin, UNDO, before, summary)


def takes_from_others(asker: Asker, was: Checklist, now: Checklist) -> bool:
    """Say whether a guest's change touches an item that someone else added."""
    return not all(asker.may_change(entry.by) for entry in was.entries if entry not in now.entries)


def restored(one: Checklist, before: ListBefore) -> Checklist:
    entries = {entry.id: entry for entry in one.entries if entry.id not in before.added}
    entries |= {entry.id: entry for entry in before.entries}
    members = {*one.members, *before.members_removed} - {*before.members_added}
    return one.but(entries=tuple(entries.values()), members=tuple(sorted(members)))
