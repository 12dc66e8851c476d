"""Sending a reminder, and keeping it for as long as its buttons work."""

import time

from recado_core import clock, outbox
from recado_core.ids import AudienceId, new_id
from recado_core.messages import Button
from recado_core.schedules import wording
from recado_core.schedules.schedule import Schedule
from recado_core.store import ANYTHING, Batch, Store
from recado_core.texts import label, text
from recado_workers.turns import tasks

SNOOZE_MINUTES = 10
_LATE_SECONDS = 30
_KEPT = 100
_KEPT_SECONDS = 30 * 86_400


def _key(audience: AudienceId) -> str:
    return f"reminders:sent:{audience}"


def send(batch: Batch, reminder: Schedule, *, due: float) -> None:
    origin, language = reminder.origin.but(at=time.time()), reminder.origin.language
    sent = reminder.but(id=new_id("s"), cron=None, local_time=False, paused=None, revision=None)
    message: str = text("reminder", language, text=reminder.text)
    if clock.now() - due > _LATE_SECONDS:
        moment = wording.moment(due, reminder.zone, language)
        message += "\n\n" + text("reminder_late", language, moment=moment)
    buttons = [
        Button(
            label=label(f"reminder_button_{action}", language, minutes=SNOOZE_MINUTES),
            data=f"reminder:{action}:{sent.id}",
        )
        for action in ("done", "snooze")
    ]
    outbox.reply(batch, origin, message, buttons=[buttons])
    occasion = "[A reminder came due, and was sent. Do not set it again.]"
    tasks.add_to_history(batch, origin, occasion, f"⏰ {reminder.text}", reminder.provenance)
    keep(batch, sent)


def keep(batch: Batch, sent: Schedule) -> None:
    key = _key(sent.origin.audience)
    batch.add("LPUSH", key, sent.dump())
    batch.add("LTRIM", key, 0, _KEPT - 1)
    batch.add("EXPIRE", key, _KEPT_SECONDS)


async def unanswered(store: Store, audience: AudienceId) -> dict[str, Schedule]:
    """By their stored form, which `drop` takes."""
    return {one: Schedule.load(one) for one in await store.redis.lrange(_key(audience), 0, -1)}


def drop(batch: Batch, audience: AudienceId, stored: str) -> None:
    batch.require("LPOS", _key(audience), stored, equals=ANYTHING)
    batch.add("LREM", _key(audience), 1, stored)
