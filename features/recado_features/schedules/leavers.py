"""A household's rotas and its reminders for everyone go on without someone who has left it."""

from recado_core.identity import contacts, households
from recado_core.identity.households import Home
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import text
from recado_features.household import naming
from recado_features.schedules import REMINDER, reminding, rotas
from recado_features.schedules.duty import Named, names_of


async def household_of(store: Store, settings: Settings, reminder: Schedule) -> Home | None:
    name = REMINDER.details(reminder).household
    household = await households.get(store, name) if name else None
    return await households.with_people(store, settings, household) if household else None


def has_left(mine: Home, one: Named) -> bool:
    # Someone who had no account may have joined with one since.
    has_joined = one.resident == one.name and naming.called(mine, one.name)
    return bool(one.resident) and one.resident not in mine.accounts and not has_joined


async def without_them(batch: Batch, mine: Home, reminder: Schedule) -> Schedule | None:
    """Give a reminder without those who have left, or None if all have. Its chat is told."""
    duty, origin = REMINDER.details(reminder), reminder.origin.but(message_id=None)
    everyone = tuple(dict.fromkeys((*duty.rota, *duty.together)))
    if not (gone := tuple(one for one in everyone if has_left(mine, one))):
        return reminder
    for sent in await rotas.still_open(batch, reminder):
        if sent.to in gone:
            await reminding.stop_insisting(batch, sent)

    def staying(people: tuple[Named, ...]) -> tuple[Named, ...]:
        return tuple(one for one in people if one not in gone)

    rest, values = staying(everyone), {"gone": names_of(gone), "text": reminder.text}
    if not rest:
        outbox.reply(batch, origin, text("duty_no_one_left", origin.language, **values))
        return None
    outbox.reply(batch, origin, text("duty_left", origin.language, names=names_of(rest), **values))
    if duty.rota and len(rest) > 1:
        duty = duty.but(rota=staying(duty.rota), agreed=staying(duty.agreed))
    else:  # one person takes no turns
        duty = duty.but(rota=(), agreed=(), together=rest)
    return reminder.but(for_name=names_of(rest)).with_details(duty)


async def heir_of(
    store: Store, settings: Settings, mine: Home, reminder: Schedule
) -> Origin | None:
    """Find who keeps a reminder whose creator has left: the first on it who is still there."""
    duty, origin = REMINDER.details(reminder), reminder.origin
    named = (*duty.rota, *duty.together)
    for person in (p for one in named for p in mine.people if one.resident in p.accounts):
        if not origin.chat.private:
            return origin.but(account=person.accounts[0], person=person.id, name=person.name)
        if in_private := await contacts.reach(store, settings, person):
            return in_private
    return None
