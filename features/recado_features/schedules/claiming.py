"""Raising a question to the household, again until someone takes it."""

from recado_core.identity.households import Home
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.transcript import Mark, Provenance
from recado_features.household import home
from recado_features.schedules import UNCLAIMED, claims
from recado_features.schedules.claims import Claim, Unclaimed
from recado_features.schedules.settings import ScheduleSettings

_LONGEST_PAUSE = 8 * 3600
_OPEN_SECONDS = 2 * 86_400  # for a question with no time


async def chats_of(batch: Batch, settings: Settings, mine: Home, by: Origin) -> list[Origin]:
    """Give the home group, and the private chat of each who cannot be in it."""
    private = await home.in_private(batch.store, settings, mine)
    if (group := await home.in_group(batch.store, settings, mine, by)) is None:
        return private
    app = f"{group.chat.platform}:"
    elsewhere = {p.id for p in mine.people if not any(a.startswith(app) for a in p.accounts)}
    return [group, *(to for to in private if to.person in elsewhere)]


async def raise_it(batch: Batch, settings: Settings, mine: Home, by: Origin, claim: Claim) -> None:
    """Post its cards, and see that it comes up again."""
    posted = claims.post(batch, claim, await chats_of(batch, settings, mine, by))
    claims.of(batch, mine, by).put(posted)
    until, least = (
        claim.needed_at or clock.now() + _OPEN_SECONDS,
        settings.section(ScheduleSettings).insist_min_seconds,
    )
    pause = max(min((until - clock.now()) / 4, _LONGEST_PAUSE), least)
    earlier = await stored.get(batch.store, again_id(claim))
    again = Schedule(
        id=again_id(claim),
        kind=UNCLAIMED.name,
        origin=by.but(message_id=None),
        text=claim.text,
        pace=Pace(seconds=pause),
        zone=claim.zone,
        next_at=clock.now() + pause,
        local_time=False,
        provenance=Provenance(marks=frozenset([Mark.UNTRUSTED] if claim.untrusted else [])),
        revision=earlier.revision if earlier else None,
    )
    stored.save(batch, again.with_details(Unclaimed(claim=claim.id, until=until)))


async def give_back(batch: Batch, settings: Settings, mine: Home, by: Origin, claim: Claim) -> None:
    """Take it from whoever took it, and ask again."""
    if reminder := await stored.get(batch.store, claims.reminder_id(claim)):
        stored.remove(batch, reminder)
    claims.draw(batch, claim := claim.but(taker=None))
    await raise_it(batch, settings, mine, by, claim)


def again_id(claim: Claim) -> str:
    return f"q{claim.id}"
