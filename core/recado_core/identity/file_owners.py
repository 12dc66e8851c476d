"""Which account brought each file in a person's workspace, so that it can leave with them."""

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.storage.records import storable
from recado_core.storage.store import Batch, Store


def _key(audience: AudienceId) -> str:
    return f"belongings:{audience}"


def note(batch: Batch, audience: AudienceId, path: str, account: AccountId) -> None:
    batch.add("HSET", _key(audience), storable(path), account)


def drop(batch: Batch, audience: AudienceId, path: str) -> None:
    batch.add("HDEL", _key(audience), storable(path))


async def bringers(store: Store, audience: AudienceId) -> dict[str, AccountId]:
    """By path in the workspace. Any other file belongs to the person's first account."""
    return dict(await store.redis.hgetall(_key(audience)))


def workspace_lease(audience: AudienceId) -> str:
    """Whoever writes to a workspace holds this, or an undo would take their file for its own."""
    return f"workspace:{audience}"
