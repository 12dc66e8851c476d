"""Leases: locks that expire with their holder, and fence out a holder that was only paused."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import threading
from collections.abc import AsyncIterator, Sequence

import redis

from recado_core.identity.ids import new_id
from recado_core.storage.store import Batch, Conflict, Store

log = logging.getLogger(__name__)

LEASE_MS = 5000
RENEW_SECONDS = 1.0

_RENEW = """
local lost = {}
for i, key in ipairs(KEYS) do
    if redis.call('GET', key) == ARGV[i + 1] then redis.call('PEXPIRE', key, ARGV[1])
    else lost[#lost + 1] = i end
end
return lost
"""


class LeaseLost(Conflict):
    def __str__(self) -> str:
        return "the lease ran out, and another process may hold it"


class LeaseTaken(Conflict):
    """Someone else holds the lease."""


def _key(name: str) -> str:
    return f"lease:{name}"


class Lease:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.key = _key(name)
        self.token = new_id()
        self.released = False
        self._loop = asyncio.get_running_loop()
        self._scope: asyncio.Timeout | None = None

    def batch(self) -> Batch:
        """A batch that is refused once the lease is lost."""
        batch = self.store.batch()
        batch.require("GET", self.key, equals=self.token, otherwise=LeaseLost)
        return batch

    async def check(self) -> None:
        """Call just before an effect outside Redis."""
        if await self.store.redis.get(self.key) != self.token:
            raise LeaseLost

    async def release(self, batch: Batch) -> None:
        """Commit `batch`, which came from `batch()`, and give the lease up in the same step."""
        batch.add("DEL", self.key)
        self.released = True  # first, so that the keeper does not take the deletion for a loss
        try:
            await batch.commit()
        except Conflict as conflict:
            self.released = isinstance(conflict, LeaseLost)
            raise

    def _interrupt(self) -> None:
        if self._scope is not None and not self.released and not self._scope.expired():
            self._scope.reschedule(0)


class Leases:
    """Takes leases, and renews them from a thread so that a busy event loop cannot lose one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: set[Lease] = set()
        self._closed = threading.Event()
        self._renew = store.blocking.register_script(_RENEW)
        threading.Thread(target=self._keep, name="leases", daemon=True).start()

    @contextlib.asynccontextmanager
    async def hold(self, name: str, *, wait: bool = False) -> AsyncIterator[Lease]:
        """Hold a lease for the block, which is interrupted by `LeaseLost` if the lease is lost.

        Raises `LeaseTaken` if another holds it, unless told to wait.
        """
        lease = Lease(self._store, name)
        while not await self._store.redis.set(lease.key, lease.token, nx=True, px=LEASE_MS):
            if not wait:
                raise LeaseTaken
            await asyncio.sleep(0.1)
        self._held.add(lease)
        try:
            async with asyncio.timeout(None) as scope:
                lease._scope = scope
                yield lease
        except TimeoutError:
            if scope.expired():
                raise LeaseLost from None
            raise
        finally:
            lease._scope = None
            self._held.discard(lease)
            await self._give_up(lease)

    def close(self) -> None:
        self._closed.set()

    @staticmethod
    async def _give_up(lease: Lease) -> None:
        if lease.released:
            return
        try:
            await lease.release(lease.batch())
        except (LeaseLost, redis.RedisError) as error:
            log.debug("%s is left to expire: %s", lease.key, error)

    def _keep(self) -> None:
        while not self._closed.wait(RENEW_SECONDS):
            if not (held := list(self._held)):
                continue
            try:
                lost = self._renew([h.key for h in held], [LEASE_MS, *(h.token for h in held)])
            except redis.RedisError as error:
                log.warning("Could not renew leases: %s", error)
                continue
            for lease in (held[position - 1] for position in lost):
                if not lease._loop.is_closed():
                    lease._loop.call_soon_threadsafe(lease._interrupt)


async def take_away(store: Store, name: str) -> None:
    """Take a lease from a holder that is known to be dead. One that was not would be fenced out."""
    await store.redis.delete(_key(name))


async def are_held(store: Store, names: Sequence[str]) -> list[bool]:
    tokens = await store.redis.mget([_key(name) for name in names]) if names else []
    return [token is not None for token in tokens]
