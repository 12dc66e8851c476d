"""Counting how often something happens, for a rate limit that is part of a batch."""

from recado_core.storage.store import Batch


async def count(batch: Batch, key: str, seconds: int, *, exact: bool = True) -> int:
    """Count one more event, and give how many came before it. The count lasts `seconds`.

    Of two `exact` counts at once, one's batch is refused.
    """
    before = await batch.store.redis.get(key)
    if exact:
        batch.require("GET", key, equals=before)
    batch.add("INCR", key)
    batch.add("EXPIRE", key, seconds, "NX")
    return int(before or 0)
