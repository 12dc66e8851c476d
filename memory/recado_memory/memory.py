"""One thing that is remembered."""

import hashlib
import time
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NewType

from pydantic import Field

from recado_core.identity.ids import AccountId, is_household, new_id
from recado_core.storage.records import Record, Text
from recado_core.transcript import Mark, Provenance

# Where a memory is kept: under its account if it is private, and otherwise under its group or its
# household. A person's memory is their accounts' shelves, so linking and unlinking move nothing.
Shelf = NewType("Shelf", str)

LONGEST_NOTE = 1000
ARCHIVED_AFTER_SECONDS = 365 * 86_400  # an episode untouched for this long needs an explicit search


class MemoryKind(StrEnum):
    EPISODE = "episode"  # what was said, and when
    NOTE = "note"  # what is true
    PROCEDURE = "procedure"  # how they want things done
    PROFILE = "profile"  # its `topic` is one of PROFILE_FIELDS


PROFILE_FIELDS = ("style", "task")


class Memory(Record):
    id: str = Field(default_factory=new_id)
    shelf: Shelf
    account: AccountId
    kind: MemoryKind
    text: Text
    speaker: Text = ""
    answer: Text = ""  # Recado's, in an exchange
    topic: Text = ""
    thread: Text = ""  # the conversation, or what it was imported from
    files: tuple[Text, ...] = ()  # that came with an exchange, by their paths in the workspace
    position: int = 0  # orders messages of a thread that share a time
    imported_id: Text = ""
    source: str = ""  # the id of the episode that a note was taken from
    is_from_a_turn: bool = False  # then `text` is the person's own words, whatever was in view
    untrusted: bool = False  # a third party's text may have shaped it
    offered: bool = False  # for an untrusted note: they have been asked whether to keep it
    outdated_by: str = ""  # for an episode: the note that it stated, which is gone or was edited
    undone: bool = False  # for an episode: they took back what was done in it
    at: float = Field(default_factory=time.time)
    touched: float = Field(default_factory=time.time)  # when it was stored, or last recalled

    @property
    def key(self) -> str:
        return key_of(self.shelf, self.id)

    @property
    def is_episode(self) -> bool:
        return self.kind is MemoryKind.EPISODE

    @property
    def is_shared(self) -> bool:
        return is_household(self.shelf)

    @property
    def is_of_a_group(self) -> bool:
        return ":" not in self.shelf and not self.is_shared

    @property
    def wording(self) -> str:
        """Give all of it, as it is searched and shown."""
        label = self.speaker or self.topic
        said = f"{label}: {self.text}" if label else self.text
        return f"{said}\nRecado: {self.answer}" if self.answer else said


@dataclass(frozen=True)
class MemoryHit:
    memory: Memory
    score: float
    related: bool  # near enough to be offered without being asked for


def key_of(shelf: Shelf, memory_id: str) -> str:
    return f"{shelf}/{memory_id}"


def file_name_of(shelf: Shelf) -> str:
    return hashlib.sha256(shelf.encode()).hexdigest()[:12]


def provenance_of(memories: list[Memory], trusted: Collection[AccountId]) -> Provenance:
    """Give what putting these in a prompt adds to it. In a group, some are other people's words.

    A shared note has only its own mark, even once its author has left.
    """
    marks = {Mark.PRIVATE} if memories else set()
    if any(one.untrusted or not (one.is_shared or one.account in trusted) for one in memories):
        marks.add(Mark.UNTRUSTED)
    return Provenance(marks=frozenset(marks))
