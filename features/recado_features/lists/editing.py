"""Changing a list's items, and taking a change back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from recado_core.identity.access import Asker
from recado_core.identity.ids import AccountId
from recado_core.oversight import undo
from recado_core.process import clock
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import label, plain
from recado_core.text.markdown import shorten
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
    is_gone = not (now.entries or now.is_shared)
    before = ListBefore(
        id=was.id,
        household=was.household,
        deleted=was.but(entries=(), members=(), cards=()) if is_gone else None,
        made=not was.revision,
        entries=tuple(entry for entry in was.entries if entry not in now.entries),
        added=tuple(entry.id for entry in now.entries if entry.id not in known),
        members_added=tuple({*now.members} - {*was.members}),
        members_removed=tuple({*was.members} - {*now.members}),
    )
    if was != now or before.made:
        summary = _what_undoing_does(before, now, scope.origin.language)
        undo.remember(scope.batch, scope.origin, UNDO, before, summary)


def _what_undoing_does(before: ListBefore, now: Checklist, language: str) -> str:
    added = [entry for entry in now.entries if entry.id in before.added]
    if before.made:
        return label("undo_list_made", language, name=now.name, count=len(added))
    steps = [
        label(key, language, items=shorten(", ".join(entry.text for entry in entries), 120))
        for key, entries in (("undo_list_added", added), ("undo_list_changed", before.entries))
        if entries
    ]
    if before.members_added or before.members_removed:
        steps.append(
            label("undo_list_shared" if before.members_added else "undo_list_unshared", language)
        )
    return f"📝 {now.name}: {'; '.join(steps) or label('undo_list_back', language)}"


def takes_from_others(asker: Asker, was: Checklist, now: Checklist) -> bool:
    """Say whether a guest's change touches an item that someone else added."""
    return not all(asker.may_change(entry.by) for entry in was.entries if entry not in now.entries)


def restored(one: Checklist, before: ListBefore) -> Checklist:
    entries = {entry.id: entry for entry in one.entries if entry.id not in before.added}
    entries |= {entry.id: entry for entry in before.entries}
    members = {*one.members, *before.members_removed} - {*before.members_added}
    one = one.but(entries=tuple(entries.values()), members=tuple(sorted(members)))
    return one.but(household=None) if before.made and not entries else one


def merged(entries: Sequence[ListItem], more: Sequence[ListItem]) -> tuple[ListItem, ...]:
    """Join two lists' items. One that is on both is open if either is, with the earlier date."""
    by_words = {plain(entry.text): entry for entry in entries}
    for entry in more:
        twin = by_words.setdefault(plain(entry.text), entry)
        if twin is not entry and entry.done_at is None:
            dates = [one.due for one in (twin, entry) if one.due and one.done_at is None]
            by_words[plain(entry.text)] = twin.but(done_at=None, due=min(dates, default=None))
    return tuple(by_words.values())
