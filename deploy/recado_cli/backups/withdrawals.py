"""Access that was withdrawn after a backup was made stays withdrawn when that is restored.

What is missing from the data that a restore replaces may have been withdrawn, or lost, or may never
have been there. So each backup leaves a mark, and only data with that mark is compared with it.
"""

import logging

import redis

from recado_cli import inventory
from recado_core.identity import people
from recado_core.identity.ids import AccountId, new_id
from recado_core.process.resources import Resources
from recado_core.storage.records import Record
from recado_core.storage.store import Store

log = logging.getLogger(__name__)


class Replaced(Record):
    """Who had access in the data that a restore replaces."""

    revoked: frozenset[AccountId]
    marks: frozenset[str]
    hashes: dict[str, dict[str, str]]


async def mark(store: Store) -> None:
    """Note that a backup is being made. The backup holds this mark as its last."""
    try:
        await store.redis.rpush(inventory.MARKS, new_id())
    except redis.ResponseError as error:  # with a full disk, a backup matters most
        log.warning("Redis took no note of this backup: %s", error)


async def read(resources: Resources) -> Replaced:
    """Read it from the data, or from what an interrupted restore kept of it."""
    client, hashes = resources.store.redis, dict[str, dict[str, str]]()
    if kept := await client.get(inventory.REPLACED):
        return Replaced.load(kept)
    for data in inventory.everything():
        for pattern in data.permissions.keys if data.permissions else ():
            hashes |= {key: await client.hgetall(key) for key in await client.keys(pattern)}
    everyone = await people.everyone(resources.store)
    revoked = (one for one in everyone if people.is_revoked(one, resources.settings))
    return Replaced(
        revoked=frozenset(account for one in revoked for account in one.accounts),
        marks=frozenset(await client.lrange(inventory.MARKS, 0, -1)),
        hashes=hashes,
    )


async def repeat(resources: Resources, replaced: Replaced) -> bool:
    """Withdraw it all again from a backup that is in place. False if that could not be known."""
    if await resources.store.redis.lindex(inventory.MARKS, -1) not in replaced.marks:
        return False
    for data in inventory.everything():
        if data.permissions:
            await data.permissions.narrow(resources.store, resources.settings, replaced.hashes)
    return True
