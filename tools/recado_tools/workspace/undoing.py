"""Taking back all that the last request changed: files, notes, schedules and settings."""

import asyncio
import hashlib
import itertools
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from recado_core.identity.access import Asker
from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit, deeds, undo
from recado_core.process.resources import Resources
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten
from recado_memory import events
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots import restoring
from recado_tools.workspace.snapshots.copies import Copies
from recado_tools.workspace.snapshots.guarding import KIND
from recado_tools.workspace.snapshots.restoring import Restoration

_LINES_SHOWN = 15


@dataclass(frozen=True)
class Undoing:
    origin: Origin  # of the request to undo
    changes: list[undo.Change]
    files: Restoration
    reach: Reach
    copies: Copies
    earlier: str | None = None  # the next older request that changed something else

    @property
    def request(self) -> str:
        return undo.request_of(self.changes[0].origin)

    @property
    def fingerprint(self) -> str:
        """Changes if anything that the person was shown does."""
        shown = [[change.id for change in self.changes], self.files.wanted, self.files.edited_since]
        return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16]

    def lines(self, *, warn: bool = True) -> list[str]:
        """Plain text."""

        def about(key: str, path: str) -> str:
            return label(key, self.origin.language, path=self.reach.show(Path(path)))

        warnings = [about("undo_edited_since", path) for path in self.files.edited_since if warn]
        warnings += [about("undo_cannot", path) for path in self.files.impossible]
        steps = [change.summary for change in self.changes if change.kind != KIND]
        steps += [
            about("undo_restore" if s else "undo_remove", p) for p, s in self.files.wanted.items()
        ]
        lines = []
        for group in (steps, warnings):
            lines += group[:_LINES_SHOWN]
            if len(group) > _LINES_SHOWN:
                lines.append(
                    label("undo_more", self.origin.language, count=len(group) - _LINES_SHOWN)
                )
        return lines

    async def carry_out(self, batch: Batch) -> None:
        """The workspace's lease must be held. Raises `OSError`."""
        await asyncio.to_thread(restoring.restore, self.copies, self.files.wanted)
        await undo.remove(batch, self.changes)
        for change in self.changes:
            if change.kind == KIND:  # its copies are now spare, and /forget would not look in them
                for side in ("before", "after"):
                    batch.afterwards.append(partial(self.copies.drop, f"{change.id}-{side}"))
            else:
                job = inbox.Job(name=f"undo.{change.kind}", origin=self.origin, data=change.before)
                inbox.post(batch, self.origin.conversation, job)
        # With no summary: one may quote a page, and this goes into the history unmarked.
        what = [f"the change to {self.reach.show(Path(path))}" for path in self.files.wanted]
        what += [
            f"their request's {change.kind} changes"
            for change in self.changes
            if change.kind != KIND
        ]
        asked = self.changes[0].origin
        if asked.message_id:
            deeds.note_undone(batch, asked.chat, asked.message_id)
        undone = events.Undone(account=asked.account, asked_at=asked.at)
        told = shorten(", ".join(dict.fromkeys(what)), 400)
        events.UNDONE.post(batch, asked.conversation, self.origin, undone, told)
        audit.note(batch, self.origin, "undo", "carried out", "\n".join(self.lines()))


async def latest(
    resources: Resources, origin: Origin, asker: Asker, start: str | None = None
) -> Undoing | None:
    """Find the newest request with something left to undo, from the request `start` back.

    In a group, an owner may undo anyone's.
    """
    requests = [
        changes
        for changes in await undo.requests(resources.store, origin.audience)
        if asker.is_owner or changes[0].origin.account in asker.person.accounts
    ]
    if start:
        requests = list(
            itertools.dropwhile(lambda one: undo.request_of(one[0].origin) != start, requests)
        )
    reach = Reach.of_audience(resources.settings, origin, asker)
    copies = Copies(resources.settings, origin.audience)
    for number, changes in enumerate(requests):
        file_changes = [change for change in changes if change.kind == KIND]
        files = await asyncio.to_thread(restoring.plan, copies, reach, file_changes)
        others = (one for one in requests[number + 1 :] if not _are_alike(one, changes))
        earlier = next((undo.request_of(one[0].origin) for one in others), None)
        if (found := Undoing(origin, changes, files, reach, copies, earlier)).lines():
            return found
    return None


def _are_alike(one: list[undo.Change], other: list[undo.Change]) -> bool:
    """Say whether two changes are alike, as are fifty ticks on one list, which no one wants to page
    through.
    """
    summaries = {change.summary for change in (*one, *other)}
    return len(summaries) == 1 and "" not in summaries
