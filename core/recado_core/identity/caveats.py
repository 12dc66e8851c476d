"""Which caveats an account has been told, so that each is said once."""

from recado_core.identity.ids import AccountId
from recado_core.storage.declared import wordless
from recado_core.storage.store import Batch


async def is_new(batch: Batch, account: AccountId, caveat: str) -> bool:
    """Say whether they have yet to hear it. It counts as told once `batch` is committed."""
    key = f"caveats:{account}"
    if await batch.store.redis.sismember(key, caveat):
        return False
    batch.add("SADD", key, caveat)
    return True


DATA = wordless("caveats that were told", "caveats:*", lasts="for ever")
