"""The audit log's entries in an owner's words. The log itself keeps ids, which never change."""

import re
from typing import NamedTuple

from recado_console.viewer import Viewer
from recado_core.oversight.approvals import State
from recado_core.oversight.audit import AuditEvent
from recado_core.oversight.audit_log import AuditEntry
from recado_core.schedules import wording
from recado_core.schedules.schedule import Schedule
from recado_core.spending.ledger import EVERYONE
from recado_core.text.markdown import shorten

KINDS = {
    "tool": "Action",
    "gate": "Safety check",
    "approval": "Approval",
    "people": "People",
    "door": "Between people",
    "link": "Linked accounts",
    "settings": "Settings",
    "undo": "Undo",
    "console": "Console",
}
_VERBATIM = ("tool", "gate")  # exactly what was run is their point
_ENDED = "One that no longer exists"
_BUDGET = re.compile(r"(\S+) (day|month) (\S+)")
_SCHEDULE = re.compile(r"\bs[0-9a-f]{16}\b")


class Row(NamedTuple):
    number: int
    at: float
    kind: str
    action: str
    who: str
    content: str | None  # None once it is erased
    hidden: bool
    verbatim: bool

    def has(self, words: list[str]) -> bool:
        """Say whether an entry has these words.

        Only what is shown is searched, or a search would tell what is hidden.
        """
        shown = f"{self.kind} {self.action} {self.who} {self.content or ''}"
        return all(word in shown.replace("_", " ").casefold() for word in words)


class AuditWords:
    def __init__(self, viewer: Viewer, schedules: list[Schedule]) -> None:
        self._viewer = viewer
        self._schedules = {one.id: one for one in schedules if viewer.sees(one.origin)}
        self._names: dict[str, str] = {
            address: viewer.name_of(group.id)
            for group in viewer.groups.values()
            for address in group.addresses
        }
        for person in viewer.people.values():
            for account in person.accounts:
                self._names[account] = f"{person.name} on {account.partition(':')[0].capitalize()}"

    def row(self, entry: AuditEntry) -> Row:
        event, content = entry.link.event, entry.content
        verbatim = event.kind in _VERBATIM
        if hidden := bool(content) and not self._viewer.sees(event):
            content = ""
        elif content and not verbatim:
            content = self._reworded(event.action, content)
        elif content:
            content = _SCHEDULE.sub(lambda found: self._title(found[0]) or found[0], content)
        action = "budget changed" if event.action == "budget" else event.action
        if verbatim or action.partition(" ")[2] in tuple(State):  # it begins with a tool's name
            action = action.replace(" ", ": ", 1)
        action = action.replace("_", " ")
        who, kind = self._who(event), KINDS.get(event.kind, event.kind)
        return Row(entry.link.number, event.at, kind, action, who, content, hidden, verbatim)

    def _who(self, event: AuditEvent) -> str:
        """Say who did it, and whose thing it was if that is someone else."""
        who, whose = self._viewer.who(event), self._viewer.people.get(event.audience or "")
        if who and whose and event.account not in whose.accounts:
            return f"{who}, for {whose.name}"
        return who or "On the server"

    def _title(self, schedule_id: str) -> str:
        schedule = self._schedules.get(schedule_id)
        return shorten(wording.title(schedule, "en"), 100) if schedule else ""

    def _reworded(self, action: str, content: str) -> str:
        if action == "budget" and (budget := _BUDGET.fullmatch(content)):
            whose, period, amount = budget.groups()
            name = "Everyone together" if whose == EVERYONE else self._viewer.name_of(whose)
            return f"{name}: {'the default' if amount == 'default' else amount} a {period}"
        first, _, rest = content.partition("\n")
        if _SCHEDULE.fullmatch(first):
            title = self._title(first)
            content = (rest if title in rest else f"{title}\n{rest}".strip()) or _ENDED
        return re.sub(r"\S+", lambda word: self._names.get(word[0], word[0]), content)
