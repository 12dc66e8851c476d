"""The schedules that a request may see."""

from dataclasses import dataclass

from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.storage.collection import Scope
from recado_features.household.letters import CONSENTS, ConsentState
from recado_features.schedules import REMINDER
from recado_features.schedules.duty import Duty


@dataclass(frozen=True)
class Schedules:
    """One audience's schedules, for `ctx.data`."""

    scope: Scope

    async def all(self) -> list[Schedule]:
        """List those made here. In private, also others' reminders for the asker, and the home group's."""
        own = await stored.of(self.scope.batch.store, self.scope.origin.audience)
        return own + await self._from_others() if self.scope.origin.chat.private else own

    async def get(self, schedule_id: str) -> Schedule | None:
        schedule = await stored.get(self.scope.batch.store, schedule_id)
        is_here = schedule and schedule.origin.audience == self.scope.origin.audience
        return schedule if is_here else None

    async def _from_others(self) -> list[Schedule]:
        store, person, home = self.scope.batch.store, self.scope.asker.person, self.scope.asker.home
        consents = await CONSENTS.of(store, person.audience)
        agreed = [consent.sender for consent in consents if consent.standing is ConsentState.AGREED]
        senders = [*await people.by_accounts(store, agreed), *(home.people if home else ())]
        found = [
            schedule
            for audience in sorted({sender.audience for sender in senders} - {person.audience})
            for schedule in await stored.of(store, audience)
            if not _concerned(schedule).isdisjoint(person.accounts)
        ]
        if home and home.household.group:
            in_group = await stored.of(store, home.household.group)
            found += [one for one in in_group if one.kind == REMINDER.name]
        return found


def _concerned(schedule: Schedule) -> set[AccountId | None]:
    duty = REMINDER.details(schedule) if schedule.kind == REMINDER.name else Duty()
    return {schedule.for_account, *(one.account for one in (*duty.together, *duty.rota))}
