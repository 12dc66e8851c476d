"""What people do to schedules. Each change is audited, and one made in a chat can be undone.

`by` is who asked, or None for the server itself. Checking that they may is up to the caller.
The batch raises `Conflict` if the schedule has changed, or fired, since it was read.
"""

import time
from collections.abc import Callable
from typing import Any

from recado_core.errors import BadSchedule
from recado_core.handlers import JobType
from recado_core.identity import groups
from recado_core.identity.people import Person
from recado_core.mailbox import activity, inbox
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit, undo
from recado_core.process import clock
from recado_core.schedules import kinds, stored, wording
from recado_core.schedules.kinds import D, ScheduleKind
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.storage.records import Value
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten


class Run(Value):
    """The job's text is the schedule's id."""

    asked: bool
    once: Schedule | None = None  # it has left the store by the time that it runs


class ScheduleBefore(Value):
    id: str
    deleted: bool
    was: Schedule | None


RUN = JobType("schedule.run", Run, speaks=True)
UNDO = JobType("undo.schedule", ScheduleBefore)
MOST_SCHEDULES = 100  # for one account in one audience
LONGEST_TEXT = 3000


def _check_text(schedule: Schedule) -> None:
    if not kinds.named(schedule.kind).title and not 0 < len(schedule.text) <= LONGEST_TEXT:
        raise BadSchedule.of("schedule_text_size", limit=LONGEST_TEXT)


async def create(batch: Batch, schedule: Schedule, by: Origin | None) -> Schedule:
    """Save a new schedule. Raises `BadSchedule`."""
    _check_text(schedule)
    if not kinds.named(schedule.kind).title:
        known = await stored.of(batch.store, schedule.origin.audience)
        if sum(one.origin.account == schedule.origin.account for one in known) >= MOST_SCHEDULES:
            raise BadSchedule.of("schedule_too_many", limit=MOST_SCHEDULES)
    _note(batch, by, "created", schedule, None)
    return stored.save(batch, schedule)


def update(batch: Batch, before: Schedule, after: Schedule, by: Origin | None) -> Schedule:
    """Save a change to a schedule. Raises `BadSchedule`."""
    _check_text(after)
    _note(batch, by, "changed", after, before)
    return stored.save(batch, after)


def pause(batch: Batch, schedule: Schedule, by: Origin | None = None) -> Schedule:
    if schedule.paused is Pause.ASKED:
        return schedule
    paused = schedule.but(paused=Pause.ASKED)
    _note(batch, by, "paused", paused, schedule)
    return stored.save(batch, paused)


def resume(batch: Batch, schedule: Schedule, by: Origin | None = None) -> Schedule:
    """Runs that were missed are not made up for, but a reminder whose time has passed is sent."""
    if schedule.paused is None:
        return schedule
    resumed = schedule.but(paused=None, failures=0, refused_by=()).from_now()
    _note(batch, by, "resumed", resumed, schedule)
    return stored.save(batch, resumed)


def delete(batch: Batch, schedule: Schedule, by: Origin | None = None) -> None:
    _note(batch, by, "deleted", schedule, schedule)
    stored.remove(batch, schedule)


async def run_now(batch: Batch, schedule: Schedule, by: Origin | None = None) -> bool:
    """An extra run, even while it is paused. One that runs once still runs at its time.

    False if its last run has not ended.
    """
    if await is_running(batch.store, schedule):
        return False
    audit.note(
        batch, by, "settings", f"{schedule.kind} run", f"{schedule.id}\n{schedule.text}".strip()
    )
    enqueue(batch, stored.save(batch, schedule.but(last_at=clock.now())), asked=True)
    return True


async def is_running(store: Store, schedule: Schedule) -> bool:
    """A run that is queued, or that waits for an approval, counts."""
    if await inbox.length(store, schedule.conversation):
        return True
    turns = await activity.open_turns(store, schedule.origin.audience)
    return any(turn.conversation == schedule.conversation for turn in turns)


def enqueue(batch: Batch, schedule: Schedule, *, asked: bool = False, last: bool = False) -> None:
    # A request of its own: an earlier /stop does not reach it, and /undo takes it alone.
    origin = schedule.origin.but(at=time.time(), message_id=None)
    run = Run(asked=asked, once=schedule if last else None)
    RUN.post(batch, schedule.conversation, origin, run, schedule.id)


async def follow_zone(batch: Batch, person: Person, zone: str) -> int:
    """Move what they scheduled, in groups too, to their new zone. Returns how many moved."""
    audiences = [person.audience, *(group.id for group in await groups.every_group(batch.store))]
    moved = 0
    for audience in audiences:
        for schedule in await stored.of(batch.store, audience):
            if schedule.origin.account in person.accounts and schedule.in_zone(zone) != schedule:
                stored.save(batch, schedule.in_zone(zone))
                moved += schedule.local_time
    return moved


def _note(
    batch: Batch, by: Origin | None, action: str, schedule: Schedule, before: Schedule | None
) -> None:
    details = [schedule.id, wording.when(schedule, "en"), schedule.text]
    details += kinds.details_of(schedule).words
    if by is None or by.account != schedule.origin.account:
        details.append(f"set by {schedule.origin.account}")
    audit.note(batch, by, "settings", f"{schedule.kind} {action}", "\n".join(filter(None, details)))
    if by:
        name = shorten(wording.title(schedule, by.language), 60)
        summary = label(f"undo_schedule_{action}", by.language, name=name)
        was = ScheduleBefore(id=schedule.id, deleted=action == "deleted", was=before)
        undo.remember(batch, by, UNDO, was, summary)


async def migrate(
    batch: Batch, kind: ScheduleKind[D], details_for: Callable[[dict[str, Any]], D]
) -> None:
    """Give new details to each stored schedule of a kind, and to those that an undo would restore.

    `details_for` is given the old schedule's JSON.
    """

    def renewed(old: Any) -> Schedule | None:
        if not old or old["kind"] != kind.name:
            return None
        return Schedule.model_validate(old).with_details(details_for(old))

    def renewed_before(change: undo.Change) -> undo.Change | None:
        was = renewed(change.before.get("was")) if change.kind == "schedule" else None
        if was is None:
            return None
        return change.but(before=change.before | {"was": was.model_dump(mode="json")})

    for schedule in filter(None, map(renewed, await stored.as_json(batch.store))):
        stored.save(batch, schedule)
    await undo.rewrite(batch, renewed_before)
