"""What an adapter must remember across restarts, such as how far it has read."""

from collections.abc import Mapping
from functools import partial

from recado_core.storage.lease import Lease
from recado_core.storage.store import Store, patiently


class Notebook:
    """Pages of named strings. Only the gateway that holds the platform can write."""

    def __init__(self, lease: Lease, platform: str) -> None:
        self._lease = lease
        self._prefix = f"adapter:{platform}:"

    async def read(self, page: str) -> dict[str, str]:
        return dict(await patiently(partial(self._lease.store.redis.hgetall, self._prefix + page)))

    async def write(
        self, page: str, entries: Mapping[str, str | None], keep_seconds: int | None = None
    ) -> None:
        """Save entries on a page. None erases an entry."""
        batch, key = self._lease.batch(), self._prefix + page
        for name, value in entries.items():
            if value is None:
                batch.add("HDEL", key, name)
            else:
                batch.add("HSET", key, name, value)
        if keep_seconds:
            batch.add("EXPIRE", key, keep_seconds)
        if entries:
            await patiently(batch.commit)


async def start_link(store: Store, platform: str) -> str | None:
    """Give the address that opens the bot's chat and sends it what follows, if the app has one."""
    link: str | None = await store.redis.hget(f"adapter:{platform}:bot", "start_link")
    return link
