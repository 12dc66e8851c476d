"""Swapping and skipping turns, so that every time still has someone."""

import itertools

from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules import changes, stored
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.collection import Scope
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_features.schedules import REMINDER, log, reminding
from recado_features.schedules.duty import Named
from recado_features.schedules.sent_reminders import unanswered


async def rearrange(scope: Scope, rota: Schedule, one: Named, other: Named | None) -> Schedule:
    """Swap two people's next turns, or with no `other` leave out the next turn of `one`.

    A turn that has been sent and is not done counts as the next, and is passed on at once. Raises
    `DoorClosed`.
    """
    batch, settings, duty = scope.batch, scope.resources.settings, REMINDER.details(rota)
    open_turn = await open_turn_of(batch, rota)
    count = len(duty.agreed) + len(duty.rota)
    turns = [*([open_turn.to] if open_turn else []), *itertools.islice(duty.turns(), count)]
    if other:
        first, second = turns.index(one), turns.index(other)
        turns[first], turns[second] = other, one
    else:
        turns.remove(one)
    if open_turn and (now := turns.pop(0)) != open_turn.to:
        await reminding.remind(batch, settings, rota, now, clock.now())
        await _withdraw(batch, settings, open_turn)
    after = rota.with_details(duty.after(count).but(agreed=tuple(turns)))
    if open_turn and now != open_turn.to:  # a message has gone, which no undo takes back
        after = stored.save(batch, after)
    else:
        after = changes.update(batch, rota, after, scope.origin)
    await _tell_the_others(scope, after)
    return after


async def _sent(batch: Batch, reminder: Schedule) -> list[log.Reminded]:
    """List the times that a reminder went out, newest first."""
    origin = reminder.origin
    every = await log.of(batch.store, [origin.account if origin.chat.private else origin.audience])
    return [one for one in every if one.reminder.id == reminder.id]


async def still_open(batch: Batch, reminder: Schedule) -> list[log.Reminded]:
    return [one for one in await _sent(batch, reminder) if not one.done_at]


async def open_turn_of(batch: Batch, rota: Schedule) -> log.Reminded | None:
    """Give the last turn that was sent, unless it is done."""
    return next((one for one in (await _sent(batch, rota))[:1] if not one.done_at), None)


async def _withdraw(batch: Batch, settings: Settings, sent: log.Reminded) -> None:
    await reminding.stop_insisting(batch, sent)
    log.remove(batch, sent)
    if to := await reminding.way_to(batch, settings, sent.reminder.origin, sent.to):
        await unanswered(to.audience).drop(batch, lambda one: one.id == sent.id)


async def _tell_the_others(scope: Scope, rota: Schedule) -> None:
    duty, settings = REMINDER.details(rota), scope.resources.settings
    found = [await reminding.way_to(scope.batch, settings, rota.origin, one) for one in duty.rota]
    for to in {
        to.audience: to for to in found if to and to.audience != scope.origin.audience
    }.values():
        turns = duty.particulars(to.language)[0]
        notice = text(
            "duty_rearranged", to.language, name=scope.origin.name, text=rota.text, turns=turns
        )
        outbox.reply(scope.batch, to, notice)
