import asyncio
import time

import pytest

from recado_core.storage import lease as leasing
from recado_core.storage.lease import LeaseLost, Leases, LeaseTaken
from recado_core.storage.store import Conflict


@pytest.fixture
async def leases(store):
    made = Leases(store)
    yield made
    made.close()


async def test_a_batch_is_all_or_nothing(store):
    batch = store.batch()
    batch.add("SET", "a", 1)
    batch.require("GET", "b", equals="")
    with pytest.raises(Conflict):
        await batch.commit()
    assert await store.redis.keys() == ["format"]


async def test_a_lease_has_one_holder_and_outlasts_a_blocked_loop(leases, monkeypatch):
    monkeypatch.setattr(leasing, "LEASE_MS", 2500)
    async with leases.hold("x") as lease:
        time.sleep(3)
        await lease.check()
        with pytest.raises(LeaseTaken):
            async with leases.hold("x"):
                pass


async def test_a_lost_lease_refuses_writes_and_interrupts_its_holder(store, leases):
    with pytest.raises(LeaseLost):
        async with leases.hold("x") as lease:
            await store.redis.set(lease.key, "another")
            await asyncio.sleep(60)
    batch = lease.batch()
    batch.add("SET", "a", 1)
    with pytest.raises(LeaseLost):
        await batch.commit()
    assert await store.redis.mget("a", lease.key) == [None, "another"]
