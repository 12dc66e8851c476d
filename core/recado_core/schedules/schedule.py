"""A schedule."""

import time
from datetime import datetime
from enum import StrEnum
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, JsonValue

from recado_core.identity.access import Asker
from recado_core.identity.ids import ConversationId, background_conversation, new_id
from recado_core.identity.people import Person, Role
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.schedules import kinds
from recado_core.schedules.cron import next_run
from recado_core.settings import Settings
from recado_core.storage.records import Record, Text
from recado_core.transcript import Provenance


class Pause(StrEnum):
    ASKED = "asked"
    FAILURES = "failures"
    MODEL = "model"  # the provider refuses us. This one ends by itself
    NO_ACCESS = "no_access"


class Schedule(Record):
    id: str = Field(default_factory=lambda: new_id("s"))
    kind: str
    origin: Origin  # whose rights it runs with, and where its messages go
    text: Text = ""  # a reminder's words, or a task's prompt
    topics: tuple[Text, ...] = ()  # what it follows
    feeds: tuple[Text, ...] = ()
    details: dict[str, JsonValue] = Field(default_factory=dict)  # whatever else its kind needs
    provenance: Provenance = Provenance()  # of the context that wrote it

    cron: str | None = None  # None runs once
    zone: str
    next_at: float  # while it is paused, when it would have run
    local_time: bool = True  # "at 9" moves with its person's zone; "in an hour" does not

    paused: Pause | None = None
    refused_by: tuple[str, ...] = ()  # the models that a `Pause.MODEL` waits for
    created_at: float = Field(default_factory=time.time)
    last_at: float | None = None
    failures: int = 0  # in a row
    revision: str | None = None  # new each time that it is saved

    @property
    def conversation(self) -> ConversationId:
        """Where its runs take place, one at a time."""
        return background_conversation(self.origin.audience, self.id)

    def may_be_changed_by(self, asker: Asker) -> bool:
        """For someone in its audience."""
        shared = kinds.named(self.kind).shared and asker.role is not Role.GUEST
        return shared or asker.is_owner or self.origin.account in asker.person.accounts

    def for_person(self, creator: Person, settings: Settings) -> Self:
        """With its creator as they are now."""
        language = creator.language or self.origin.language
        origin = self.origin.but(person=creator.id, language=language)
        return self.but(origin=origin).in_zone(creator.zone(settings).key)

    def from_now(self) -> Self:
        """Without the runs that it has missed. One that runs once keeps its time."""
        return self.but(next_at=next_run(self.cron, self.zone, clock.now())) if self.cron else self

    def in_zone(self, zone: str) -> Self:
        moved, now = self.but(zone=zone), clock.now()
        if zone == self.zone or not self.local_time or self.next_at <= now:
            return moved
        if self.cron:
            return moved.from_now()
        local = datetime.fromtimestamp(self.next_at, ZoneInfo(self.zone))
        return moved.but(next_at=max(local.replace(tzinfo=ZoneInfo(zone)).timestamp(), now))
