"""What a tool is given. It is bound to one audience, and has no way to name another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from recado_core.identity.access import Asker
from recado_core.identity.ids import TurnId
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.collection import Scope
from recado_core.storage.lease import Lease
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label
from recado_core.transcript import Provenance
from recado_memory import own_words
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
    request: str  # the asker's own words
    tools: Mapping[str, Tool]  # that this turn has
    provenance: Provenance  # of everything that the model has in its context
    batch: Batch  # committed together with the call's result, so it happens exactly once
    learned: Provenance  # what this call adds to the context
    confirmed: str | None = None  # what `confirm` was given
    unsent: bool = False  # it is shown only if it ends the turn
    ends_quietly: bool = False
    went_wrong: bool = False  # it has a result, but a person would not call it done
    images: tuple[str, ...] = ()  # for the model, beside the result. See `seeing`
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

    def data(self, kind: Callable[[Scope], T]) -> T:
        """Stored data, bound to this audience. What is changed is written with the call's result."""
        return kind(self)

    def label(self, key: str, /, **values: object) -> str:
        """Text from the catalogue, in the asker's language."""
        return label(key, self.origin.language, **values)

    def confirm(
        self, markdown: str, buttons: Sequence[Sequence[Button]] = (), *, only_if_last: bool = False
    ) -> None:
        """Tell the person what was done. If that was all they asked, no model call follows.

        With `only_if_last`, which takes no buttons, the model's answer replaces it if there is one.
        """
        self.confirmed, self.unsent = markdown, only_if_last
        if markdown and not only_if_last:
            outbox.reply(self.batch, self.origin, markdown, buttons=buttons)

    def end_quietly(self) -> None:
        """End the turn once this reply's calls are done, with no message."""
        self.ends_quietly = True

    def is_their_words(self, text: str) -> bool:
        """Whether the asker's own message has every word and address of `text`."""
        return not own_words.added_by(text, self.request)
