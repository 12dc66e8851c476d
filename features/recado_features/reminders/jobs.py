"""Sending a reminder."""

import time

from recado_core.identity.ids import new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button
from recado_core.process import clock
from recado_core.schedules import wording
from recado_core.schedules.schedule import Schedule
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, text
from recado_features.reminders import REMINDER
from recado_features.reminders.data import unanswered
from recado_workers.runtime.scheduler import sends
from recado_workers.turns import tasks

SNOOZE_MINUTES = 10
_LATE_SECONDS = 30


@sends(REMINDER)
def send(batch: Batch, reminder: Schedule, due: float) -> None:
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
    unanswered(origin.audience).push(batch, sent)
