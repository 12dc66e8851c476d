"""Telling the owners something that no one asked about."""

from collections.abc import Callable

from recado_core.identity import contacts
from recado_core.mailbox import outbox
from recado_core.settings import Settings
from recado_core.storage.store import Batch


async def tell(batch: Batch, settings: Settings, notice: Callable[[str], str]) -> bool:
    """Send a notice to every owner.

    `notice` is given a language. False if no owner can be reached.
    """
    reached = await contacts.owners(batch.store, settings)
    for origin in reached:
        outbox.reply(batch, origin, notice(origin.language))
    return bool(reached)
