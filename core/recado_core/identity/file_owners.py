"""Which account brought each file in a workspace: it leaves with them, and is theirs to delete."""

from recado_core.identity.access import Asker
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.mailbox.messages import Origin
from recado_core.storage.records import storable
from recado_core.storage.store import Batch, Store


def _key(audience: AudienceId) -> str:
    return f"belongings:{audience}"


def note(batch: Batch, audience: AudienceId, path: str, account: AccountId) -> None:
    batch.add("HSET", _key(audience), storable(path), account)


def drop(batch: Batch, audience: AudienceId, path: str) -> None:
    batch.add("HDEL", _key(audience), storable(path))


async def bringers(store: Store, audience: AudienceId) -> dict[str, AccountId]:
    """Give who brought each file, by its path in the workspace.

    Any other file belongs to the person's first account.
    """
    return dict(await store.redis.hgetall(_key(audience)))


def may_change(asker: Asker, origin: Origin, bringer: AccountId | None) -> bool:
    """Say whether someone may change a file.

    In a group a file is its bringer's, and an owner's. One with no bringer is every member's.
    """
    if origin.chat.private or asker.is_owner:
        return True
    return bringer in asker.person.accounts or (bringer is None and asker.may_change(bringer))


def workspace_lease(audience: AudienceId) -> str:
    """Whoever writes to a workspace holds this, or an undo would take their file for its own."""
    return f"workspace:{audience}"
