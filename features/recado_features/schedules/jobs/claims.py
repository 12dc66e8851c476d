"""Raising a question that no one has taken, or whose asker or taker has left."""

import contextlib

from recado_core.identity import households
from recado_core.identity.access import asker_of
from recado_core.identity.households import Home
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import text
from recado_features.household import home
from recado_features.schedules import UNCLAIMED, claiming, claims
from recado_features.schedules.claims import CLAIMS, Claim
from recado_features.schedules.duty import is_night
from recado_workers.runtime import hooks
from recado_workers.runtime.scheduler import sends
from recado_workers.runtime.services import Services

_SOON_SECONDS = 3600


@sends(UNCLAIMED)
async def raise_again(batch: Batch, settings: Settings, again: Schedule, _: float) -> Schedule:
    asker, open_one = await asker_of(batch.store, settings, again.origin), UNCLAIMED.details(again)
    if not (asker and asker.home):  # they have left, so it is about to go on in another's name
        return again if clock.now() < open_one.until else again.but(pace=Pace())
    items = claims.of(batch, asker.home, again.origin)
    if not (claim := await items.get(open_one.claim)) or claim.taker:
        return again.but(pace=Pace())
    left, origin = open_one.until - clock.now(), again.origin
    if is_night(clock.now(), again.zone) and left > _SOON_SECONDS + again.pace.seconds:
        return again
    chats = await claiming.chats_of(batch, settings, asker.home, origin)
    items.put(claims.post(batch, claim, chats, again=True))
    if left > again.pace.seconds:
        return again
    # The last call, while its asker can still find another way.
    outbox.reply(batch, origin, text("claim_no_one", origin.language, text=claim.text))
    return again.but(pace=Pace())


@hooks.every(60)
async def raise_what_a_leaver_left(services: Services) -> None:
    """One look serves every way out: leaving, removal, revoking, an unlink and the settings."""
    store, settings = services.store, services.settings
    for household in await households.every_household(store):
        mine = await households.with_people(store, settings, household)
        for claim in await CLAIMS.of(store, household.id):
            is_adrift = _is_abandoned(claim, mine) or await _lost_its_asker(store, claim, mine)
            if is_adrift and (by := await _asking_again(services, mine, claim)):
                batch = store.batch()
                await claiming.give_back(batch, settings, mine, by, claim)
                with contextlib.suppress(Conflict):  # another worker did it
                    await batch.commit()


def _is_abandoned(claim: Claim, mine: Home) -> bool:
    return claim.is_to_come and claim.taker is not None and claim.taker.account not in mine.accounts


async def _lost_its_asker(store: Store, claim: Claim, mine: Home) -> bool:
    """Say whether it is open, and still raised in the name of someone who has left."""
    if claim.taker or not claim.is_to_come:
        return False
    again = await stored.get(store, claiming.again_id(claim))
    return again is not None and again.origin.account not in mine.accounts


async def _asking_again(services: Services, mine: Home, claim: Claim) -> Origin | None:
    """Find in whose name it is asked: its asker's, or else that of one who is still there."""
    if not mine.people:
        return None
    person = next((one for one in mine.people if claim.account in one.accounts), mine.people[0])
    if in_group := [card.origin for card in claim.cards if not card.origin.chat.private]:
        return in_group[0].but(account=person.accounts[0], person=person.id, name=person.name)
    ways = await home.in_private(services.store, services.settings, mine)
    return min(ways, key=lambda to: to.person != person.id, default=None)
