"""The version of the stored data's format. Each kind of data declares its own migrations."""

from recado_core.errors import SetupError
from recado_core.storage.declared import wordless
from recado_core.storage.store import Store

CURRENT = 3
KEY = "format"
RESTORING = "restoring"  # in place of a version, until a restore has finished


def refuse_newer(version: object, what: str) -> int:
    if not str(version).isdecimal() or int(str(version)) > CURRENT:
        raise SetupError(
            f"{what} has format {version}, and this release reads only up to {CURRENT}. "
            "It is from a newer Recado: upgrade this one. Nothing was changed."
        )
    return int(str(version))


async def version_of(store: Store) -> int:
    found = await store.redis.get(KEY) or await store.redis.set(KEY, CURRENT, nx=True, get=True)
    if found == RESTORING:
        raise SetupError(
            "A restore is under way, or was interrupted. Let it finish, or run it again."
        )
    return refuse_newer(found or CURRENT, "The stored data")


DATA = wordless("format", KEY, lasts="for ever")
