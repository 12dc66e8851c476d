"""The version of the stored data's format, and the way up from each older one."""

import logging
from collections.abc import Awaitable, Callable

from recado_core.errors import SetupError
from recado_core.mailbox import conversations
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.declared import wordless
from recado_core.storage.store import Batch, Store

log = logging.getLogger(__name__)

CURRENT = 2
KEY = "format"
RESTORING = "restoring"  # in place of a version, until a restore has finished


async def _list_threads(resources: Resources, batch: Batch) -> None:
    async for key in resources.store.redis.scan_iter("history*:*-*", count=2000):
        conversations.note(batch, key.partition(":")[2])


# A version -> what turns it into the next. The batch is committed with the new version. Whatever
# else a migration does, to files or to Chroma, is repeated after a crash.
MIGRATIONS: dict[int, Callable[[Resources, Batch], Awaitable[None]]] = {1: _list_threads}


def refuse_newer(version: object, what: str) -> int:
    if not str(version).isdecimal() or int(str(version)) > CURRENT:
        raise SetupError(
            f"{what} has format {version}, and this release reads only up to {CURRENT}. "
            "It is from a newer Recado: upgrade this one. Nothing was changed."
        )
    return int(str(version))


async def bring_up_to_date(
    store: Store, settings: Settings, restored_from: int | None = None
) -> None:
    """Call before any other use of the stores. Raises `SetupError`.

    A restore names its backup's version, and sets the current one itself once it has finished.
    """
    if (restored_from or await version_of(store)) == CURRENT:
        return
    async with Resources(settings) as own, own.leases.hold("migration", wait=True) as lease:
        for version in range(restored_from or await version_of(store), CURRENT):
            log.warning("Migrating the stored data from format %d to %d", version, version + 1)
            await MIGRATIONS[version](own, batch := lease.batch())
            if not restored_from:
                batch.add("SET", KEY, version + 1)
            await batch.commit()


async def version_of(store: Store) -> int:
    found = await store.redis.get(KEY) or await store.redis.set(KEY, CURRENT, nx=True, get=True)
    if found == RESTORING:
        raise SetupError(
            "A restore is under way, or was interrupted. Let it finish, or run it again."
        )
    return refuse_newer(found or CURRENT, "The stored data")


DATA = wordless("format", KEY, lasts="for ever")
