"""A schedule."""

import itertools
import time
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, JsonValue

from recado_core.identity.ids import AccountId, ConversationId, background_conversation, new_id
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.schedules import recurrence
from recado_core.schedules.recurrence import Pace
from recado_core.settings import Settings
from recado_core.storage.records import Record, Text, Value
from recado_core.transcript import Provenance


class Pause(StrEnum):
    ASKED = "asked"
    FAILURES = "failures"
    MODEL = "model"  # the provider refuses us. This one ends by itself
    NO_ACCESS = "no_access"
    UNDELIVERED = "undelivered"
    RESTORED = "restored"  # it fell due after the backup that it came from, so it may have run


class Details(Value):
    """What a kind of schedule needs besides its text and its time. Each kind has a subclass."""

    @property
    def words(self) -> tuple[str, ...]:
        """What the person gave, such as a search. /forget looks at it, and the audit log has it."""
        return self.addresses

    @property
    def addresses(self) -> tuple[str, ...]:
        """The pages that it looks at, which /schedules shows."""
        return ()

    def particulars(self, language: str) -> list[str]:
        """Give lines that are shown with the schedule."""
        return []

    def restored_over(self, present: Self) -> Self:
        """Give what an undo puts back, where these are the earlier details."""
        return self


class Schedule(Record):
    id: str = Field(default_factory=lambda: new_id("s"))
    kind: str
    origin: Origin  # whose rights it runs with, and where its messages go
    text: Text = ""  # a reminder's words, or a task's prompt
    details: dict[str, JsonValue] = Field(default_factory=dict)  # read them by `KIND.details`
    for_name: Text = ""  # a reminder for someone else
    for_account: AccountId | None = None  # theirs, if the name is of someone who is known
    quiet: bool = False  # a task that may end with nothing to report
    provenance: Provenance = Provenance()  # of the context that wrote it

    # With none of these three it runs once.
    cron: str | None = None
    pace: Pace = Pace()
    woken: bool = False  # it has no time: something outside runs it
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
        """Name the conversation where its runs take place, one at a time."""
        return background_conversation(self.origin.audience, self.id)

    @property
    def repeats(self) -> bool:
        return bool(self.cron or self.pace.seconds or self.woken)

    def runs_after(self, moment: float) -> Iterator[float]:
        """Give the runs that its rule has after a moment: none, if it runs once."""
        if not (self.cron or self.pace.seconds):
            return iter(())
        return recurrence.runs(self.cron, self.pace, self.zone, moment, self.next_at)

    def with_details(self, details: Details) -> Self:
        return self.but(details=details.model_dump(mode="json"))

    def upcoming(self, count: int) -> list[float]:
        later = itertools.islice(self.runs_after(self.next_at), count - 1)
        return [] if self.woken else [self.next_at, *later]

    @property
    def crosses(self) -> bool:
        """Say whether it goes to another member's private chat."""
        return self.for_account is not None and self.origin.chat.private

    def for_person(self, creator: Person, settings: Settings) -> Self:
        """Give the schedule with its creator as they are now."""
        language = creator.speaks or self.origin.language
        origin = self.origin.but(person=creator.id, language=language)
        return self.but(origin=origin).in_zone(creator.zone(settings).key)

    def from_now(self) -> Self:
        """Give the schedule without the runs that it has missed.

        One that has no more to come keeps its time.
        """
        return self.but(next_at=next(self.runs_after(clock.now()), self.next_at))

    def in_zone(self, zone: str) -> Self:
        if self.for_name:
            return self  # whoever it is for has not moved
        moved, now = self.but(zone=zone), clock.now()
        if zone == self.zone or not self.local_time or self.next_at <= now:
            return moved
        if self.cron:
            return moved.from_now()
        local = datetime.fromtimestamp(self.next_at, ZoneInfo(self.zone))
        return moved.but(next_at=max(local.replace(tzinfo=ZoneInfo(zone)).timestamp(), now))
