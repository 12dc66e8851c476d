"""A question to the household: raising it until someone takes it, changing it, calling it off."""

from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.identity import contacts
from recado_core.identity.households import Home
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit, undo
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.collection import Scope
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_features.household import home
from recado_features.schedules import REMINDER, UNCLAIMED, claims
from recado_features.schedules.claims import Claim, Unclaimed
from recado_features.schedules.settings import ScheduleSettings

_LONGEST_PAUSE = 8 * 3600
_REMINDED_SECONDS_BEFORE = 3600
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
    pause = max(min((until - clock.now()) / 4 // 60 * 60, _LONGEST_PAUSE), least)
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


async def remind_the_taker(batch: Batch, claim: Claim, to: Origin) -> None:
    """Set their reminder, in the chat `to` unless they have one, or move it."""
    earlier = await stored.get(batch.store, claims.reminder_id(claim))
    at = (claim.needed_at or 0) - _REMINDED_SECONDS_BEFORE
    if not (claim.needed_at and claim.taker and at > clock.now()):
        if earlier:
            stored.remove(batch, earlier)
        return
    to = earlier.origin if earlier else to.but(message_id=None)
    needed = datetime.fromtimestamp(claim.needed_at, ZoneInfo(claim.zone))
    reminder = Schedule(
        id=claims.reminder_id(claim),
        kind=REMINDER.name,
        origin=to,
        text=f"{claim.text} ({needed:%H:%M})",
        for_name="" if to.chat.private else claim.taker.name,
        for_account=None if to.chat.private else to.account,
        provenance=Provenance(marks=frozenset([Mark.UNTRUSTED] if claim.untrusted else [])),
        zone=claim.zone,
        next_at=at,
        local_time=False,
        revision=earlier.revision if earlier else None,
    )
    stored.save(batch, reminder)


async def change(scope: Scope, mine: Home, claim: Claim, news: str = "claim_changed") -> None:
    """Save a claim with a new text or time. Whoever has taken it is told; else it is asked again."""
    batch, settings = scope.batch, scope.resources.settings
    claims.draw(batch, claim)
    if claim.taker is None:
        return await raise_it(batch, settings, mine, scope.origin, claim)
    claims.of(batch, mine, scope.origin).put(claim)
    if to := await _tell_the_taker(scope, mine, claim, news):
        await remind_the_taker(batch, claim, to)


async def call_off(scope: Scope, mine: Home, claim: Claim) -> None:
    batch = scope.batch
    claims.of(batch, mine, scope.origin).remove(claim)
    for name in (again_id(claim), claims.reminder_id(claim)):
        if schedule := await stored.get(batch.store, name):
            stored.remove(batch, schedule)
    for card in claim.cards:
        ended = text("claim_called_off", card.origin.language, text=claim.text)
        outbox.reply(batch, card.origin, ended, handle=card.handle)
    await _tell_the_taker(scope, mine, claim, "claim_called_off")


def remember(scope: Scope, mine: Home, was: Claim, action: str) -> None:
    audit.note(scope.batch, scope.origin, "settings", f"claim {action}", was.text)
    summary = label(f"undo_schedule_{action}", scope.origin.language, name=shorten(was.text, 60))
    before = claims.ClaimBefore(was=was, household=mine.audience, is_new=action == "created")
    undo.remember(scope.batch, scope.origin, claims.UNDO, before, summary)


async def _tell_the_taker(scope: Scope, mine: Home, claim: Claim, key: str) -> Origin | None:
    """A card that is rewritten makes no sound. Gives the chat in which they are reached."""
    takers = (one for one in mine.people if claim.taker and claim.taker.account in one.accounts)
    if (taker := next(takers, None)) is None:
        return None
    store, settings = scope.batch.store, scope.resources.settings
    to = (
        await contacts.reach(store, settings, taker)
        if await contacts.has_written(store, taker)
        else None
    )
    in_group = next((card.origin for card in claim.cards if not card.origin.chat.private), None)
    if to is None and in_group:
        to = in_group.but(
            account=taker.accounts[0], person=taker.id, name=taker.name, message_id=None
        )
    if to and taker.id != scope.origin.person:
        outbox.reply(
            scope.batch, to, text(key, to.language, text=claims.in_short(claim, to.language))
        )
    return to


def again_id(claim: Claim) -> str:
    return f"q{claim.id}"
