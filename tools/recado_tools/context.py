"""What a tool is given. It is bound to one audience, and has no way to name another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from recado_core.identity.access import Asker
from recado_core.identity.ids import TurnId
from recado_core.mailbox.messages import File, Origin
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.collection import Scope
from recado_core.storage.lease import Lease
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label
from recado_core.transcript import Mark, Provenance
from recado_tools.dictation import Dictation
from recado_tools.tool import Tool

T = TypeVar("T")


@dataclass
class ToolContext:
    """One is made for each call."""

    resources: Resources
    lease: Lease  # the conversation's
    origin: Origin
    asker: Asker
    turn: TurnId
    call: str  # unique, and the same if the call is repeated after a crash
    dictation: Dictation
    tools: Mapping[str, Tool]  # that this turn has
    provenance: Provenance  # of everything that the model has in its context
    batch: Batch  # committed together with the call's result, so it happens exactly once
    learned: Provenance  # what this call adds to the context
    approved: bool = False  # they tapped a card that showed this call
    files: tuple[File, ...] = ()  # for the chat. See `outgoing`
    images: tuple[str, ...] = ()  # for the model, beside the result. See `seeing`
    sent_files: tuple[str, ...] = ()  # that came with the request, by their paths in the workspace
    pages_stay_fresh: float = 0  # for how long a page that it reads is not fetched again
    foreign_files: frozenset[str] = frozenset()  # see `workspace.foreign_files`

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    @property
    def store(self) -> Store:
        return self.resources.store

    @property
    def workspace(self) -> Path:
        return self.settings.workspace(self.origin.audience)

    @property
    def owner_in_private(self) -> bool:
        return self.asker.is_owner and self.origin.chat.private

    @property
    def has_read_others(self) -> bool:
        return Mark.UNTRUSTED in self.provenance.marks

    def data(self, kind: Callable[[Scope], T]) -> T:
        """Stored data, bound to this audience. What is changed is written with the call's result."""
        return kind(self)

    def label(self, key: str, /, **values: object) -> str:
        """Text from the catalogue, in the asker's language."""
        return label(key, self.origin.language, **values)

    def is_foreign(self, written: str) -> bool:
        """Say whether a third party's words may be in a text that the model wrote."""
        return self.has_read_others and not self.dictation.is_verbatim(written)
