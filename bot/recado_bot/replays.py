"""Events that an app delivers again because a restore took our place in its history back."""

import time
from dataclasses import replace

from recado_core.identity import people
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Incoming, Outgoing, Press
from recado_core.storage.declared import Backup, Restoring, wordless
from recado_core.storage.store import Batch
from recado_core.text.catalogue import language_of, text

_GAP = "restored:gap"  # when the backup was made, and when it was restored
_KEPT_SECONDS = 30 * 86_400
_WITH_HISTORY = ("discord", "matrix")  # Telegram drops an event once it has been taken in


async def is_replayed(batch: Batch, event: Incoming | Press) -> bool:
    """Say whether it may have been acted on before a restore. A private chat is told so, once."""
    if event.chat.platform not in _WITH_HISTORY or not (gap := await batch.store.redis.get(_GAP)):
        return False
    made_at, restored_at = map(float, gap.split())
    if not made_at <= event.sent_at < restored_at:
        return False
    told = f"restored:told:{event.chat.address}"
    person = await people.by_account(batch.store, event.sender.account)
    is_for_us = event.chat.private or (isinstance(event, Incoming) and event.addressed)
    if person and is_for_us and not await batch.store.redis.exists(told):
        batch.add("SET", told, 1, "EX", _KEPT_SECONDS)
        language = person.speaks or language_of(event.sender.language)
        outbox.send(batch, Outgoing(chat=event.chat, text=text("restored_messages", language)))
    return True


async def _note_the_gap(event: Restoring) -> None:
    event.batch.add("SET", _GAP, f"{event.made_at} {time.time()}", "EX", _KEPT_SECONDS)


DATA = replace(
    wordless(
        "the time that a restore left out", "restored:*", lasts="a month", backup=Backup.NEVER
    ),
    restore=_note_the_gap,
)
