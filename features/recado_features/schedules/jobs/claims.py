"""Raising a question that no one has taken."""

from recado_core.identity.access import asker_of
from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_features.schedules import UNCLAIMED, claiming, claims
from recado_features.schedules.duty import is_night
from recado_workers.runtime.scheduler import sends

_SOON_SECONDS = 3600


@sends(UNCLAIMED)
async def raise_again(batch: Batch, settings: Settings, again: Schedule, _: float) -> Schedule:
    asker, open_one = await asker_of(batch.store, settings, again.origin), UNCLAIMED.details(again)
    items = claims.of(batch, asker.home, again.origin) if asker and asker.home else None
    claim = await items.get(open_one.claim) if items else None
    if not (asker and asker.home and items and claim) or claim.taker:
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
