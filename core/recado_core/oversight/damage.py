"""What has been found wrong with the stored data. It stays noted until it is mended."""

import contextlib
import logging
from collections.abc import Callable

from recado_core.identity import owners
from recado_core.settings import Settings
from recado_core.storage import backups
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import FALLBACK, label, text
from recado_core.text.markdown import Markdown

log = logging.getLogger(__name__)

_KEY = "damage"
RECORDS = "records"  # the field that holds what was seen, for the log and the doctor
_REMINDED_SECONDS = 86_400


async def note(store: Store, seen: str) -> None:
    """Record that Redis has lost what it held."""
    if await store.redis.hsetnx(_KEY, RECORDS, seen):
        log.error("The records are damaged: %s", seen)


async def noted(store: Store) -> str | None:
    seen: str | None = await store.redis.hget(_KEY, RECORDS)
    return seen


def clear(batch: Batch) -> None:
    batch.add("DEL", _KEY, _told(RECORDS))


def in_words(settings: Settings, language: str = FALLBACK) -> Markdown:
    """Say what is wrong, and the one command that mends it."""
    mend = "damage_records_mend" if backups.listed(settings) else "damage_no_backup"
    return Markdown(f"{label('damage_records', language)} {label(mend, language)}")


def _told(about: str) -> str:
    return f"damage:told:{about}"


async def tell_owners(
    store: Store, settings: Settings, about: str, notice: Callable[[str], str]
) -> None:
    """Tell the owners of damage, once a day while it lasts, however many workers find it."""
    if await store.redis.exists(_told(about)):
        return
    batch = store.batch()
    batch.require("EXISTS", _told(about), equals=0)
    batch.add("SET", _told(about), 1, "EX", _REMINDED_SECONDS)
    if await owners.tell(batch, settings, notice):
        with contextlib.suppress(Conflict):
            await batch.commit()


async def tell_it_is_over(store: Store, settings: Settings, about: str, key: str) -> None:
    """Tell the owners that it is over, but only if they were told of it."""
    if not await store.redis.exists(_told(about)):
        return
    batch = store.batch()
    batch.require("EXISTS", _told(about), equals=1)
    batch.add("DEL", _told(about))
    await owners.tell(batch, settings, lambda language: text(key, language))
    with contextlib.suppress(Conflict):
        await batch.commit()


DATA = wordless("damage", _KEY, _told("*"), lasts="until it is mended", backup=Backup.NEVER)
