"""A household's reminders go on without someone who has left it."""

from recado_core.identity import contacts, households, people
from recado_core.identity.households import Home, Household
from recado_core.mailbox import outbox
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import text
from recado_features.household import naming
from recado_features.schedules import REMINDER, reminding, rotas
from recado_features.schedules.duty import Named, names_of


async def with_residents(store: Store, household: Household) -> Home:
    """Count in those who only lack access, or a slip in the settings would end their turns."""
    return Home(household, tuple(await people.by_accounts(store, household.accounts)))


async def household_of(store: Store, reminder: Schedule) -> Home | None:
    name = REMINDER.details(reminder).household
    household = await households.get(store, name) if name else None
    return await with_residents(store, household) if household else None


def has_left(mine: Home, one: Named) -> bool:
    # Someone who had no account may have joined with one since.
    has_joined = one.resident == one.name and naming.called(mine, one.name)
    return bool(one.resident) and one.resident not in mine.accounts and not has_joined


def _staying(mine: Home, named: tuple[Named, ...]) -> tuple[Named, ...]:
    return tuple(one for one in named if not has_left(mine, one))


def _say(batch: Batch, reminder: Schedule, key: str, **values: str) -> None:
    to = reminder.origin.but(message_id=None)
    outbox.reply(batch, to, text(key, to.language, text=reminder.text, **values))


async def without_them(batch: Batch, mine: Home, reminder: Schedule) -> Schedule | None:
    """Give a reminder without those who have left, or None if all have. Its chat is told."""
    duty = REMINDER.details(reminder)
    if untold := tuple(one for one in duty.escalate_to if has_left(mine, one)):
        _say(batch, reminder, "duty_left_untold", gone=names_of(untold))
        duty = duty.but(escalate_to=_staying(mine, duty.escalate_to))
        reminder = reminder.with_details(duty)
    everyone = tuple(dict.fromkeys((*duty.rota, *duty.together)))
    if not (gone := tuple(one for one in everyone if has_left(mine, one))):
        return reminder
    for sent in await rotas.still_open(batch, reminder):
        if sent.to in gone:
            await reminding.stop_insisting(batch, sent)
    if not (rest := _staying(mine, everyone)):
        _say(batch, reminder, "duty_no_one_left", gone=names_of(gone))
        return None
    _say(batch, reminder, "duty_left", gone=names_of(gone), names=names_of(rest))
    if duty.rota and len(rest) > 1:
        duty = duty.but(rota=_staying(mine, duty.rota), agreed=_staying(mine, duty.agreed))
    else:  # one person takes no turns
        duty = duty.but(rota=(), agreed=(), together=rest)
    return reminder.but(for_name=names_of(rest)).with_details(duty)


async def handed_on(batch: Batch, settings: Settings, mine: Home, reminder: Schedule) -> Schedule:
    """Give a reminder whose creator has left to the first of those whom it is for."""
    duty, origin = REMINDER.details(reminder), reminder.origin
    accounts = [*(one.resident for one in (*duty.rota, *duty.together)), reminder.for_account]
    heirs = [person for one in accounts for person in mine.people if one in person.accounts]
    if not origin.chat.private:
        # It may be for someone with no account here, such as a toddler.
        heirs += mine.people if reminder.for_name else ()
        for heir in heirs[:1]:
            origin = origin.but(account=heir.accounts[0], person=heir.id, name=heir.name)
        return reminder.but(origin=origin)
    for heir in heirs:
        if to := await contacts.reach(batch.store, settings, heir):
            stored.unlist(batch, reminder)
            kept = reminder.but(origin=to)
            _say(batch, kept, "duty_now_yours", gone=origin.name)
            is_only_theirs = reminder.for_account in heir.accounts
            return kept.but(for_name="", for_account=None) if is_only_theirs else kept
    return reminder
