"""Tasks that something outside wakes, by a secret URL. Only a hash of the secret is stored."""

import hashlib
import hmac
import math
import secrets
import time

from recado_core.handlers import JobType
from recado_core.identity import contacts
from recado_core.identity.access import asker_of
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.oversight import audit
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.declared import wordless
from recado_core.storage.records import Value
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import code_block
from recado_features.scheduled_tasks.settings import TriggerSettings

LARGEST_PAYLOAD = 32 * 1024
MOST_A_MINUTE = 6


class Called(Value):
    """The job's text is the payload."""

    schedule: str


TRIGGER = ScheduleKind("trigger", "🔔", confirmed="trigger_saved", button="trigger_button_listed")
CALLED = JobType("trigger.called", Called)
DATA = wordless("calls of triggers", "triggers:calls:*", lasts="a day")


class TooOften(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = math.ceil(seconds)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def with_new_address(trigger: Schedule, settings: Settings) -> tuple[Schedule, str]:
    secret = secrets.token_urlsafe(24)
    url = f"{settings.console_address}/triggers/{trigger.id}/{secret}"
    return trigger.but(details={"secret_hash": _hash(secret)}), url


def show_address(
    batch: Batch, origin: Origin, settings: Settings, trigger: Schedule, url: str
) -> None:
    language = origin.language
    # As code, or the app would open it for a preview, and so call it.
    lines = [text("trigger_address", language, url=code_block(url))]
    if settings.console_url is None:
        lines.append(text("trigger_local", language))
    buttons = [
        Button(label=label("trigger_button_renew", language), data=f"trigger:{trigger.id}"),
        Button(
            label=label("schedule_button_remove", language), data=f"schedule:delete:{trigger.id}"
        ),
    ]
    outbox.reply(batch, origin, "\n\n".join(lines), buttons=[buttons])


async def at_address(store: Store, trigger: str, secret: str) -> Schedule | None:
    found = await stored.get(store, trigger)
    wanted = str(found.details.get("secret_hash")) if found and found.kind == TRIGGER.name else ""
    return found if hmac.compare_digest(_hash(secret), wanted) else None


async def is_on(store: Store, settings: Settings, trigger: Schedule) -> bool:
    allowed = not trigger.paused and await asker_of(store, settings, trigger.origin)
    return bool(allowed) and not await contacts.is_unreachable(store, trigger.origin)


async def wake(batch: Batch, settings: Settings, trigger: Schedule, payload: str) -> None:
    """Raises `TooOften`. Of two calls at once one's batch is refused, so the count is exact."""
    now, daily = clock.now(), settings.section(TriggerSettings).trigger_daily_runs
    for seconds, most in ((60, MOST_A_MINUTE), (86_400, daily)):
        key = f"triggers:calls:{trigger.id}:{seconds}:{int(now // seconds)}"
        if int((count := await batch.store.redis.get(key)) or 0) >= most:
            raise TooOften(seconds - now % seconds)
        batch.require("GET", key, equals=count)
        batch.add("INCR", key)
        batch.add("EXPIRE", key, seconds)
    stored.save(batch, trigger.but(last_at=now))
    origin = trigger.origin.but(at=time.time(), message_id=None)
    audit.note(batch, origin, "settings", "trigger called", trigger.id)
    CALLED.post(batch, trigger.conversation, origin, Called(schedule=trigger.id), payload)
