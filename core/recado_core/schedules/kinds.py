"""Kinds of schedule. A feature declares one here, and a worker's module says what a run does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from recado_core import installed
from recado_core.identity.access import Asker
from recado_core.people import Role
from recado_core.schedules.schedule import Details, Schedule
from recado_core.settings import Settings

D = TypeVar("D", bound=Details)


@dataclass(frozen=True)
class ScheduleKind(Generic[D]):
    name: str  # it is stored
    icon: str
    holds: type[D]  # `Details` itself, for a kind that needs none
    title: str | None = None  # a text's key, for a kind whose schedules have no text of their own
    shared: bool = False  # any member of a group may change it
    confirmed: str | None = None  # a text's key: the words before a new one's name
    inert: bool = False  # its text is only sent, and is never a prompt
    patient: bool = False  # when many fall due together, they take turns
    # The text of a button, with the data `KIND:ID`, that /schedules shows in place of "Run now".
    button: str | None = None
    # For a kind that limits its interval: the fewest seconds between two runs.
    shortest: Callable[[Settings], float] | None = None
    # What is left of one once matching words are forgotten. By default it goes whole, or stays.
    without: Callable[[Schedule, Callable[[str], bool]], Schedule] | None = None
    # For a kind of which an audience has only one: the one that arrives by a link, and their own.
    joined: Callable[[Schedule, Schedule | None], Schedule] | None = None

    def details(self, schedule: Schedule) -> D:
        return self.holds.model_validate(schedule.details)

    def changed(self, schedule: Schedule, **details: object) -> Schedule:
        """Give the schedule with some of its details replaced."""
        return schedule.with_details(self.details(schedule).but(**details))


def details_of(schedule: Schedule) -> Details:
    return named(schedule.kind).details(schedule)


def named(name: str) -> ScheduleKind[Details]:
    """Find a kind by name. One whose feature was removed can still be listed and deleted."""
    known = (
        kind for feature in installed.declarations().values() for kind in feature.schedule_kinds
    )
    return next((kind for kind in known if kind.name == name), ScheduleKind(name, "•", Details))


def may_change(asker: Asker, schedule: Schedule) -> bool:
    """Say whether someone who can see a schedule may change it."""
    is_shared = named(schedule.kind).shared and asker.role is not Role.GUEST
    is_theirs = {schedule.origin.account, schedule.for_account} & {*asker.person.accounts}
    return is_shared or asker.is_owner or bool(is_theirs)
