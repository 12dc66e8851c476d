"""The scheduler's tick. Every worker runs it, and none leads.

One batch both moves a schedule on and posts its work, and only if the schedule is as it was read.
So an occurrence is fired by one worker, whole or not at all.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import redis

from recado_core.identity import contacts
from recado_core.identity.access import asker_of
from recado_core.process import clock
from recado_core.schedules import changes, kinds, stored
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Conflict, Store
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.services import Services

log = logging.getLogger(__name__)

_AT_ONCE = 20  # they share fsyncs
_RETRY_SECONDS = 300
# Patient schedules take turns, so that a thousand watches do not slow anyone's chat.
PATIENT_A_TICK, PATIENT_WHILE_CHATTING = 6, 1
_CHATTING_SECONDS = 10  # after a message, since another is then likely


Runner = Callable[[JobContext, Schedule], Awaitable[None]]
# The last is when it was due. It gives the schedule as it goes on, or None, which pauses it.
Sender = Callable[[Batch, Settings, Schedule, float], Awaitable[Schedule | None]]
_RUNNERS: dict[str, Runner] = {}
_SENDERS: dict[str, Sender] = {}


def runs(kind: ScheduleKind[Any]) -> Callable[[Runner], Runner]:
    """Register what a kind of schedule does.

    Each run is a job, in the schedule's own conversation.
    """
    return lambda runner: _RUNNERS.setdefault(kind.name, runner)


def sends(kind: ScheduleKind[Any]) -> Callable[[Sender], Sender]:
    """Register a kind whose runs only send a message.

    It only adds to the tick's batch, so it waits for no turn and for no free thread.
    """
    return lambda sender: _SENDERS.setdefault(kind.name, sender)


@hooks.every(1)
async def fire_schedules(services: Services) -> None:
    chatting = time.monotonic() - services.chatted_at < _CHATTING_SECONDS
    patient = PATIENT_WHILE_CHATTING if chatting else PATIENT_A_TICK
    await tick(services.store, services.settings, patient)


@handles(changes.RUN)
async def run(ctx: JobContext, run: changes.Run) -> None:
    found = run.once or await stored.get(ctx.store, ctx.job.text)
    if found is None or (found.paused and not run.asked):
        return  # deleted or paused while this waited
    schedule = found.but(origin=ctx.origin).for_person(ctx.asker.person, ctx.settings)
    if send := _SENDERS.get(schedule.kind):
        await send(ctx.batch, ctx.settings, schedule, clock.now())
    elif runner := _RUNNERS.get(schedule.kind):
        await runner(ctx, schedule)
    else:
        log.warning("No feature runs a schedule of the kind %s", schedule.kind)


@dataclass
class _Room:
    """How many more patient schedules this tick may fire."""

    left: int

    def take(self) -> bool:
        self.left -= 1
        return self.left >= 0


async def tick(store: Store, settings: Settings, patient: int = PATIENT_A_TICK) -> None:
    """Fire the schedules that are due.

    With nothing due it is two Redis commands, however many schedules there are.
    """
    now, room = clock.now(), _Room(patient)
    for schedule in await stored.first_in_line(store, now, patient):
        await _fire_or_put_off(store, settings, schedule, now, room, waited=True)
    while due := await stored.due(store, now, _AT_ONCE):
        async with asyncio.TaskGroup() as group:
            for schedule in due:
                group.create_task(_fire_or_put_off(store, settings, schedule, now, room))
        if len(due) < _AT_ONCE:
            return


async def _fire_or_put_off(
    store: Store,
    settings: Settings,
    schedule_id: str,
    now: float,
    room: _Room,
    *,
    waited: bool = False,
) -> None:
    batch = store.batch()
    try:
        schedule = await stored.get(store, schedule_id)
        if schedule is None or schedule.paused or schedule.next_at > now:
            return  # another worker has fired it
        if kinds.named(schedule.kind).patient and not room.take():
            stored.put_in_line(batch, schedule)
        else:
            # After a wait its interval counts from here, so the crowd does not form again.
            await _fire(batch, settings, schedule.but(next_at=now) if waited else schedule)
    except redis.RedisError:
        raise
    except Exception:
        log.exception("The schedule %s could not be fired", schedule_id)
        batch = store.batch()
        stored.put_off(batch, schedule_id, now + _RETRY_SECONDS)
    with contextlib.suppress(Conflict):  # another worker fired it, or someone changed it
        await batch.commit()


async def _fire(batch: Batch, settings: Settings, schedule: Schedule) -> None:
    asker = await asker_of(batch.store, settings, schedule.origin)
    if asker:
        schedule = schedule.for_person(asker.person, settings)
    following, send = next(schedule.runs_after(clock.now()), None), _SENDERS.get(schedule.kind)
    # What could cost money is not run for someone who has blocked the bot.
    if asker is None or (not send and await contacts.is_unreachable(batch.store, schedule.origin)):
        if following:  # it is skipped, so it goes on by itself when they are back
            stored.save(batch, schedule.but(next_at=following))
        else:
            stored.save(batch, schedule.but(paused=Pause.UNDELIVERED if asker else Pause.NO_ACCESS))
        return
    if send:
        if (sent := await send(batch, settings, schedule, schedule.next_at)) is None:
            stored.save(batch, schedule.but(paused=Pause.UNDELIVERED))
            return
        schedule, following = sent, following if sent.repeats else None
    elif not (following and await changes.is_running(batch.store, schedule)):
        changes.enqueue(batch, schedule, last=following is None)
    if following:
        stored.save(batch, schedule.but(last_at=clock.now(), next_at=following))
    else:
        stored.remove(batch, schedule)
