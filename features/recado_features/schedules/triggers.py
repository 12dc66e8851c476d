"""Tasks that something outside wakes, by a secret URL. Only a hash of the secret is stored."""

import hashlib
import hmac
import math
import secrets
import time
from dataclasses import replace
from typing import Self

from recado_core.handlers import JobType
from recado_core.identity import contacts
from recado_core.identity.access import asker_of
from recado_core.mailbox import outbox
from recado_core.oversight import audit
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Details, Schedule
from recado_core.settings import Settings
from recado_core.storage import tallies
from recado_core.storage.collection import Scope
from recado_core.storage.declared import Hashes, Permissions, wordless
from recado_core.storage.records import Value
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import code_block, shorten
from recado_features.schedules.settings import ScheduleSettings
from recado_features.schedules.taps import ScheduleTap, TriggerTap

LARGEST_PAYLOAD = 32 * 1024
MOST_A_MINUTE = 6


class Called(Value):
    """The job's text is the payload."""

    schedule: str


class Address(Details):
    secret_hash: str = ""

    def restored_over(self, present: Self) -> Self:
        return present  # an address that was replaced stays revoked


TRIGGER = ScheduleKind(
    "trigger", "🔔", Address, confirmed="trigger_saved", button="trigger_button_listed"
)
CALLED = JobType("trigger.called", Called, speaks=True)


class TooOften(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = math.ceil(seconds)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def with_new_address(trigger: Schedule, settings: Settings) -> tuple[Schedule, str]:
    secret = secrets.token_urlsafe(24)
    url = f"{settings.console_address}/triggers/{trigger.id}/{secret}"
    return trigger.with_details(Address(secret_hash=_hash(secret))), url


async def show_address(scope: Scope, trigger: Schedule, url: str) -> bool:
    """Send it to the asker alone, in private. False if there is no private chat with them."""
    settings, origin = scope.resources.settings, scope.origin
    to = (
        origin
        if origin.chat.private
        else await contacts.reach(scope.batch.store, settings, scope.asker.person)
    )
    if to is None:
        return False
    # As code, or the app would open it for a preview, and so call it.
    lines = [
        text("trigger_address", to.language, name=shorten(trigger.text, 60), url=code_block(url))
    ]
    if settings.console_url is None:
        lines.append(text("trigger_local", to.language))
    buttons = [
        TriggerTap(trigger=trigger.id).button(label("trigger_button_renew", to.language)),
        ScheduleTap(action="delete", schedule=trigger.id).button(
            label("schedule_button_remove", to.language)
        ),
    ]
    here = origin.chat.private  # a group's trigger is changed in the group
    outbox.reply(
        scope.batch, to, "\n\n".join(lines), buttons=[buttons] if here else [], silent=here
    )
    return True


async def at_address(store: Store, trigger: str, secret: str) -> Schedule | None:
    found = await stored.get(store, trigger)
    wanted = TRIGGER.details(found).secret_hash if found and found.kind == TRIGGER.name else ""
    return found if hmac.compare_digest(_hash(secret), wanted) else None


async def is_on(store: Store, settings: Settings, trigger: Schedule) -> bool:
    allowed = not trigger.paused and await asker_of(store, settings, trigger.origin)
    return bool(allowed) and not await contacts.is_unreachable(store, trigger.origin)


async def wake(batch: Batch, settings: Settings, trigger: Schedule, payload: str) -> None:
    """Wake a trigger.

    Raises `TooOften`. Of two calls at once one's batch is refused, so the count is exact.
    """
    now, daily = clock.now(), settings.section(ScheduleSettings).trigger_daily_runs
    for seconds, most in ((60, MOST_A_MINUTE), (86_400, daily)):
        key = f"triggers:calls:{trigger.id}:{seconds}:{int(now // seconds)}"
        if await tallies.count(batch, key, seconds) >= most:
            raise TooOften(seconds - now % seconds)
    stored.save(batch, trigger.but(last_at=now))
    origin = trigger.origin.but(at=time.time(), message_id=None)
    audit.note(batch, origin, "settings", "trigger called", trigger.id)
    CALLED.post(batch, trigger.conversation, origin, Called(schedule=trigger.id), payload)


async def _narrow(store: Store, _: Settings, replaced: Hashes) -> None:
    """An address that was replaced or removed after a backup stays revoked."""
    batch, present = store.batch(), replaced.get(stored.KEY, {})
    for one in await stored.everything(store):
        if one.kind == TRIGGER.name:
            now = (
                TRIGGER.details(Schedule.load(present[one.id])) if one.id in present else Address()
            )
            stored.save(batch, one.with_details(now))
    await batch.commit()


DATA = replace(
    wordless("calls of triggers", "triggers:calls:*", lasts="a day"),
    permissions=Permissions((stored.KEY,), _narrow),
)
