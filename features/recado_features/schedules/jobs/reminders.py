"""Sending a reminder, sending it again until it is done, and today's for the morning brief."""

from datetime import datetime

from recado_core.brief import Day, supplies
from recado_core.identity import people
from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.text.markdown import literal, shorten
from recado_features.household import door
from recado_features.household.door import DoorClosed
from recado_features.schedules import AGAIN, REMINDER, TODAY, leavers, log, reminding
from recado_features.schedules.duty import TIMES_BEFORE_TELLING, Named, is_night
from recado_features.schedules.visible import Schedules
from recado_workers.runtime.jobs import JobContext
from recado_workers.runtime.scheduler import sends

_AWAKE_SECONDS = 3600  # after a reminder's own time, which they chose, be it day or night


@sends(REMINDER)
async def send(batch: Batch, settings: Settings, reminder: Schedule, due: float) -> Schedule | None:
    mine = await leavers.household_of(batch.store, reminder)
    rest = await leavers.without_them(batch, mine, reminder) if mine else reminder
    return rest and await send_now(batch, settings, rest, due)


async def send_now(
    batch: Batch, settings: Settings, reminder: Schedule, due: float
) -> Schedule | None:
    duty, origin = REMINDER.details(reminder), reminder.origin
    if duty.rota:
        return await _send_in_turn(batch, settings, reminder, due)
    own = Named(name=origin.name, account=origin.account)
    one = Named(name=reminder.for_name, account=reminder.for_account) if reminder.for_name else own
    refusals, everyone = [], duty.together or (one,)
    for to in everyone:
        try:
            await reminding.remind(batch, settings, reminder, to, due)
        except DoorClosed as refusal:
            refusals.append(refusal)
    for error in refusals:
        _say_why_not(batch, reminder, error)
    return reminder if len(refusals) < len(everyone) else None


async def _send_in_turn(
    batch: Batch, settings: Settings, reminder: Schedule, due: float
) -> Schedule | None:
    """Remind whoever's turn it is. Someone who is gone is passed over, so no turn goes to no one."""
    duty, refusal = REMINDER.details(reminder), DoorClosed.of("door_not_a_member")
    for passed, to in zip(range(len(duty.agreed) + len(duty.rota)), duty.turns(), strict=False):
        person = await people.by_account(batch.store, to.account) if to.account else None
        if person and people.is_revoked(person, settings):
            continue
        try:
            await reminding.remind(batch, settings, reminder, to, due)
        except DoorClosed as error:
            refusal = error
            continue
        return reminder.with_details(duty.after(passed + 1).but(turns_taken=duty.turns_taken + 1))
    _say_why_not(batch, reminder, refusal)
    return None


def _say_why_not(batch: Batch, reminder: Schedule, refusal: DoorClosed) -> None:
    origin = reminder.origin
    values = {"text": shorten(reminder.text, 80), "reason": refusal.explain(origin.language)}
    outbox.reply(batch, origin, text("reminder_not_passed_on", origin.language, **values))


@sends(AGAIN)
async def send_again(batch: Batch, settings: Settings, again: Schedule, _: float) -> Schedule:
    reminded, language = (
        await log.get(batch.store, AGAIN.details(again).sent),
        again.origin.language,
    )
    if reminded is None or reminded.done_at:
        return again.but(pace=Pace())
    if is_night(clock.now(), again.zone) and clock.now() > reminded.at + _AWAKE_SECONDS:
        return again
    message: str = text("duty_again", language, text=reminding.words_of(again))
    others = reminded.duty.escalate_to
    if others and not reminded.told_others and reminded.times >= TIMES_BEFORE_TELLING:
        missed = await reminding.tell_others(batch, settings, reminded)
        if told := [one.name for one in others if one.name not in missed]:
            message += "\n" + text("duty_told", language, names=", ".join(told))
        if missed:
            message += "\n" + text("duty_not_told", language, names=", ".join(missed))
        reminded = reminded.but(told_others=True)
    reminding.show(batch, again, message, reminded.id)
    log.save(batch, reminded.but(times=reminded.times + 1))
    return again


@door.letter_done
async def note_a_letter_done(event: door.LetterDone) -> None:
    ctx = event.ctx
    if event.letter.is_reminder and (reminded := await log.get(ctx.store, event.letter.about)):
        await reminding.note_done(ctx.batch, ctx.settings, reminded, ctx.origin, tell_creator=False)


@supplies(TODAY)
async def today(ctx: JobContext, day: Day) -> list[str]:
    every = await ctx.data(Schedules).all()
    due = [one for one in every if one.kind == REMINDER.name and not one.paused]
    return [
        literal(
            f"{datetime.fromtimestamp(one.next_at, day.zone):%H:%M} {shorten(_next_words(one), 80)}"
        )
        for one in sorted(due, key=lambda one: one.next_at)
        if one.next_at < day.end.timestamp()
    ]


def _next_words(reminder: Schedule) -> str:
    whose = next(REMINDER.details(reminder).turns(), None)
    return reminding.words_of(reminder.but(for_name=whose.name) if whose else reminder)
