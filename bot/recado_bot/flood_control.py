"""Limits on what one person can send."""

from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Origin
from recado_core.settings import Settings
from recado_core.storage import tallies
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten


async def within_limits(batch: Batch, settings: Settings, origin: Origin, said: str) -> bool:
    """Count a message. If it is over a limit, say so."""
    sent = await tallies.count(batch, f"rate:{origin.person}", 60, exact=False)
    if sent > settings.max_messages_per_minute:
        return False  # they have been told, and a reply to each would be a flood of our own
    if sent == settings.max_messages_per_minute:
        key, limit = "too_fast", settings.max_messages_per_minute
    elif len(said) > settings.max_message_chars:
        key, limit = "too_long", settings.max_message_chars
    elif await inbox.length(batch.store, origin.conversation) >= settings.max_backlog:
        key, limit = "backlog_full", settings.max_backlog
    else:
        return True
    start = shorten(said[:200], 40)
    outbox.reply(
        batch, origin, text(key, origin.language, limit=limit, size=len(said), start=start)
    )
    return False
