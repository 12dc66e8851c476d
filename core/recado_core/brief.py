"""The sections of the morning brief. Each feature supplies its own, and the digest gathers them.

A feature lists a `BriefSection` in its `Feature`, and writes it in its `jobs.py`:

    @supplies(DUE)
    async def due(ctx: JobContext, day: Day) -> list[str]:
        return [literal(item.text) for item in await ctx.data(ITEMS).all() if item.due == day.date]
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from recado_core.errors import Problem
from recado_core.transcript import Mark


@dataclass(frozen=True, kw_only=True)
class BriefSection:
    """The text `brief_NAME` is its name, and `typed_brief_NAME` the words that choose it."""

    name: str  # it is stored
    icon: str
    order: int  # events are 100, reminders 200, due items 300, mail 400 and the weather 500
    in_groups: bool  # there its supplier is given the group's data, and must use no one's own
    in_private: bool = True
    most: int = 4  # lines. Any more are counted, so that the brief fits a phone's screen
    marks: tuple[Mark, ...] = (Mark.PRIVATE, Mark.UNTRUSTED)  # that it brings to the conversation


@dataclass(frozen=True)
class Day:
    """The day of a brief, in its reader's zone."""

    now: datetime
    town: str | None = None  # the reader's, or the one that a group has named

    @property
    def zone(self) -> ZoneInfo:
        assert isinstance(self.now.tzinfo, ZoneInfo)
        return self.now.tzinfo

    @property
    def date(self) -> date:
        return self.now.date()

    @property
    def start(self) -> datetime:
        return datetime.combine(self.date, time(), self.zone)

    @property
    def end(self) -> datetime:
        return self.start + timedelta(days=1)


class Unavailable(Problem):
    """A section's source failed. The message, in the reader's language, costs the brief one line."""


# Given a job's context. It only reads, calls no model, and returns a short line of Markdown for
# each item, most urgent first. With none, the section is left out.
Supplier = Callable[[Any, Day], Awaitable[Sequence[str]]]
S = TypeVar("S", bound=Supplier)
SUPPLIERS: dict[str, Supplier] = {}


def supplies(section: BriefSection) -> Callable[[S], S]:
    def register(supplier: S) -> S:
        SUPPLIERS[section.name] = supplier
        return supplier

    return register
