import asyncio
import signal
import sys
import time
from asyncio.subprocess import PIPE

import pytest

from recado_core.mailbox import inbox, outbox
from recado_core.schedules import stored
from recado_core.settings import Settings
from recado_workers.runtime.loading import load_handlers
from recado_workers.runtime.scheduler import tick
from tests.support.scheduler import ACCOUNT, fill


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "home", owners=ACCOUNT, timezone="UTC")


async def test_two_schedulers_and_kills_at_the_moment_of_firing(store, settings, pytestconfig):
    async def start(*dies):
        command = (sys.executable, "-m", "tests.support.scheduler", settings.store_url, *dies)
        child = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, cwd=pytestconfig.rootpath
        )
        assert await child.stdout.readline() == b"ready\n"
        return child

    async def run(*children):
        await asyncio.gather(*(child.communicate(b"\n") for child in children))
        return [child.returncode for child in children]

    async def enqueued():
        return [await inbox.length(store, digest.conversation) for digest in digests]

    digests = await fill(store, 100, time.time() - 10, "digest")
    await fill(store, 100, time.time() - 5)
    before, after, *pair = await asyncio.gather(start("before"), start("after"), start(), start())
    assert await run(before) == [-signal.SIGKILL] and sum(await enqueued()) == 0
    assert await run(after) == [-signal.SIGKILL] and 0 < sum(await enqueued()) < 100
    assert await run(*pair) == [0, 0]
    assert await enqueued() == [1] * 100
    sent = [message.text for _, message in await outbox.read(store, "telegram", "0")]
    assert len(sent) == len(set(sent)) == 100
    assert await stored.due(store, time.time(), 1) == []


async def test_a_tick_makes_the_same_commands_with_10_000_as_with_10(store, settings):
    async def commands(due):
        await fill(store, due, time.time() - 1)
        await store.redis.config_resetstat()
        await tick(store, settings)
        counts = await store.redis.info("commandstats")
        return {name: one["calls"] for name, one in counts.items() if "config" not in name}

    await fill(store, 10, time.time() + 3600)
    few = await commands(0), await commands(1)
    await fill(store, 9990, time.time() + 3600)
    assert (await commands(0), await commands(1)) == few
    assert few[0] == {"cmdstat_zrangebyscore": 2}


async def test_one_that_cannot_be_fired_holds_up_no_other(store, settings):
    load_handlers()
    for broken in await fill(store, 25, time.time() - 10):
        await store.redis.hset("schedules", broken.id, "{}")
    await fill(store, 1, time.time() - 5)
    await tick(store, settings)
    assert await outbox.length(store, "telegram") == 1
