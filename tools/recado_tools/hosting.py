"""Calling what only one worker can hold, such as a browser, from a turn in any worker.

A request waits in a list. If no one holds the host's lease, the caller wakes a worker, which takes
the lease and serves until the host is idle. Replies travel by pub/sub, so none is written to disk.
"""

import asyncio
import contextlib
import json
import logging
import time
from collections.abc import Callable
from typing import Any, Protocol

import redis

from recado_core.identity.ids import new_id
from recado_core.process.background import cancel
from recado_core.process.resources import Resources
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.lease import Lease, LeaseTaken, are_held
from recado_core.storage.records import Record
from recado_core.storage.store import Store
from recado_tools.tool import ToolError

log = logging.getLogger(__name__)
Json = dict[str, Any]

_POLL_SECONDS = 0.5
_KEPT_SECONDS = 600  # of requests that no worker came for


class HostLost(ToolError):
    """The worker died, or fell silent, with the request in hand."""


class Host(Protocol):
    async def answer(self, request: Json) -> Json:
        """Answer a request. May raise `ToolError`."""

    async def tidy(self) -> bool:
        """Close whatever is idle. False if nothing is left open."""

    async def close(self) -> None: ...


class _Request(Record):
    id: str
    deadline: float
    body: Json | None = None  # None withdraws the request with this id
    wakes: bool = True  # false for a look, which neither starts the host nor keeps it up


def _lease_name(host: str) -> str:
    return f"host:{host}"


async def is_up(store: Store, host: str) -> bool:
    return (await are_held(store, [_lease_name(host)]))[0]


async def ask(store: Store, host: str, body: Json, seconds: float, *, wake: bool = True) -> Json:
    """Send a request to a host, and wait for its answer.

    Raises `ToolError`, `HostLost` or `TimeoutError`. A request is served at most once.
    """
    request = _Request(id=new_id(), deadline=time.time() + seconds, body=body, wakes=wake)
    async with store.redis.pubsub() as channel:
        await channel.subscribe(f"host:{host}:reply:{request.id}")
        await channel.get_message(timeout=5)  # the confirmation: no reply can be missed after it
        try:
            await _push(store, host, request)
            async with asyncio.timeout(seconds):
                return await _reply(store, host, channel, wake)
        except (asyncio.CancelledError, TimeoutError, HostLost):
            with contextlib.suppress(redis.RedisError):  # then it ends at its deadline
                if not await store.redis.lrem(f"host:{host}:requests", 1, request.dump()):
                    await _push(store, host, request.but(body=None))
            raise


async def _push(store: Store, host: str, request: _Request) -> None:
    batch = store.batch()
    batch.add("RPUSH", f"host:{host}:requests", request.dump())
    batch.add("EXPIRE", f"host:{host}:requests", _KEPT_SECONDS)
    await batch.commit()


async def _reply(store: Store, host: str, channel: Any, wake: bool) -> Json:
    taker: Json | None = None  # the lease under which the request was taken
    while True:
        if taker is None and not await is_up(store, host):
            if not wake:
                raise HostLost("it is not running.")
            batch = store.batch()
            batch.add("LPUSH", f"host:{host}:wake", 1)
            batch.add("LTRIM", f"host:{host}:wake", 0, 0)
            batch.add("EXPIRE", f"host:{host}:wake", _KEPT_SECONDS)
            await batch.commit()
        lost = taker and await store.redis.get(taker["key"]) != taker["token"]
        # Read after the lease, since a host may answer and then give its lease up.
        if published := await channel.get_message(timeout=_POLL_SECONDS):
            reply = json.loads(published["data"])
            if "error" in reply:
                raise ToolError(reply["error"])
            if "result" in reply:
                return dict(reply["result"])
            taker = reply
        elif lost:
            raise HostLost("the worker that held it stopped.")


async def stand_by(resources: Resources, name: str, make: Callable[[Lease], Host]) -> None:
    """Every worker runs this. `make` is called only once there is a request to serve."""
    while True:
        if await resources.store.redis.blpop(f"host:{name}:wake", 5):
            with contextlib.suppress(LeaseTaken):  # another worker was quicker
                async with resources.leases.hold(_lease_name(name)) as lease:
                    # In a thread, since its first imports would stall every turn for a second.
                    await _serve(lease, name, await asyncio.to_thread(make, lease))


async def _serve(lease: Lease, name: str, host: Host) -> None:
    running: dict[str, asyncio.Task[None]] = {}
    needed: set[str] = set()
    tidied_at = time.monotonic()
    try:
        while True:
            running = {key: task for key, task in running.items() if not task.done()}
            needed &= set(running)
            if time.monotonic() - tidied_at >= 1:
                if not await host.tidy() and not needed:
                    return
                tidied_at = time.monotonic()
            if not (popped := await lease.store.redis.blpop(f"host:{name}:requests", 1)):
                continue
            if (request := _Request.load(popped[1])).body is None:
                if request.id in running:
                    running[request.id].cancel()
            elif request.deadline > time.time():
                running[request.id] = asyncio.create_task(_answer(lease, name, host, request))
                needed |= {request.id} if request.wakes else set()
    finally:
        await cancel(running.values())
        await host.close()


async def _answer(lease: Lease, name: str, host: Host, request: _Request) -> None:
    assert request.body is not None
    channel = f"host:{name}:reply:{request.id}"
    try:
        taken = {"key": lease.key, "token": lease.token}
        if not await lease.store.redis.publish(channel, json.dumps(taken)):
            return  # the caller has died
        try:
            await lease.check()
            async with asyncio.timeout(request.deadline - time.time() + 1):
                reply: Json = {"result": await host.answer(request.body)}
        except ToolError as error:
            reply = {"error": str(error)}
        except TimeoutError:
            reply = {"error": "it took too long."}
        except Exception as error:
            log.exception("The %s host failed", name)
            reply = {"error": f"the {name} host failed ({type(error).__name__})."}
        await lease.store.redis.publish(channel, json.dumps(reply))
    except redis.RedisError as error:
        log.warning("The %s host could not answer: %s", name, error)


DATA = wordless("requests to a host", "host:*", lasts="until it is answered", backup=Backup.NEVER)
