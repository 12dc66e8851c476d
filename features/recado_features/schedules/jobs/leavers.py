"""Mending a household's duties soon after someone leaves it, so that the week shows the change."""

from recado_core.identity import households
from recado_core.identity.households import Home
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Conflict
from recado_features.schedules import REMINDER, leavers, rotas
from recado_features.schedules.jobs import reminders
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

_JUST_NOW_SECONDS = 300
_mended: dict[str, object] = {}  # each household as it was then, since reading all schedules costs


@hooks.every(2, at_start=False)
async def go_on_without_leavers(services: Services) -> None:
    """One look serves every way out: leaving, removal, revoking, a link and an unlink."""
    store, settings = services.store, services.settings
    for household in await households.every_household(store):
        mine = await leavers.with_residents(store, household)
        if _mended.get(household.id) == (state := (household.revision, mine.accounts)):
            continue
        try:
            for one in await stored.everything(store):
                if one.kind == REMINDER.name and REMINDER.details(one).household == household.id:
                    await _mend(store.batch(), settings, mine, one)
        except Conflict:
            continue  # it has just changed, so the next look tries again
        _mended[household.id] = state


async def _mend(batch: Batch, settings: Settings, mine: Home, reminder: Schedule) -> None:
    duty, kept = REMINDER.details(reminder), reminder
    turn = await rotas.open_turn_of(batch, reminder)
    if reminder.origin.account not in mine.accounts:
        kept = await leavers.handed_on(batch, settings, mine, reminder)
        if kept.origin == reminder.origin and kept.origin.chat.private:
            return  # it was for no one who is still there, so it leaves with them
        if kept.paused in (Pause.NO_ACCESS, Pause.UNDELIVERED):  # it fell due just now
            kept = kept.but(paused=None)
        kept = _with_what_was_skipped(kept)
    if (rest := await leavers.without_them(batch, mine, kept)) == reminder:
        return
    # Only where it insists does a turn without a Done mean that the job still waits.
    is_waiting = duty.rota and duty.insist_seconds and not reminder.paused
    if rest and is_waiting and turn and leavers.has_left(mine, turn.to):
        rest = await reminders.send_now(batch, settings, rest, clock.now()) or rest
    if rest:
        stored.save(batch, rest)
    else:
        stored.remove(batch, reminder)
    await batch.commit()


def _with_what_was_skipped(reminder: Schedule) -> Schedule:
    """Bring back a time that was skipped between its creator's revoking and this look."""
    if reminder.paused or not reminder.repeats:
        return reminder
    since = max(reminder.last_at or reminder.created_at, clock.now() - _JUST_NOW_SECONDS)
    skipped = next(reminder.runs_after(since), reminder.next_at)
    return reminder.but(next_at=skipped) if skipped <= clock.now() else reminder
