"""The schedules that a request may see."""

from dataclasses import dataclass

from recado_core.identity import people
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.storage.collection import Scope
from recado_features.household.letters import CONSENTS, ConsentState


@dataclass(frozen=True)
class Schedules:
    """One audience's schedules, for `ctx.data`."""

    scope: Scope

    async def all(self) -> list[Schedule]:
        """List those made here, and in private the reminders that others have set for the asker."""
        own = await stored.of(self.scope.batch.store, self.scope.origin.audience)
        return own + await self._from_others() if self.scope.origin.chat.private else own

    async def get(self, schedule_id: str) -> Schedule | None:
        schedule = await stored.get(self.scope.batch.store, schedule_id)
        is_here = schedule and schedule.origin.audience == self.scope.origin.audience
        return schedule if is_here else None

    async def _from_others(self) -> list[Schedule]:
        store, person = self.scope.batch.store, self.scope.asker.person
        consents = await CONSENTS.of(store, person.audience)
        agreed = {consent.sender for consent in consents if consent.standing is ConsentState.AGREED}
        senders = [await people.by_account(store, account) for account in agreed]
        return [
            schedule
            for audience in {sender.audience for sender in senders if sender} - {person.audience}
            for schedule in await stored.of(store, audience)
            if schedule.for_account in person.accounts
        ]
