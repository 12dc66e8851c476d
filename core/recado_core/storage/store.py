"""The connection to Redis, and the guarded batch that every durable change is made of."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from types import EllipsisType
from typing import Any, TypeVar

import redis
import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.retry import Retry as SyncRetry

log = logging.getLogger(__name__)
T = TypeVar("T")
Argument = str | bytes | int | float
ANYTHING = ...  # for a guard that wants any reply but nil

# Longer than any blocking read of ours, and short enough to notice a connection that was cut.
SOCKET_TIMEOUT = 8

# ARGV holds the number of guards and of keys, each guard as (expected, length, command...), each
# key as (name, type), and each write as (length, command...). Redis cannot roll a script back, so
# the types are checked first. The first line makes it refuse up front when it cannot write.
_COMMIT = """#!lua
local at = 3
local function next_command()
    local length = tonumber(ARGV[at])
    at = at + length + 1
    return redis.call(unpack(ARGV, at - length, at - 1))
end
for guard = 1, tonumber(ARGV[1]) do
    local expected = ARGV[at]
    at = at + 1
    local found = next_command()
    found = found and (expected == '*' and '*' or '=' .. tostring(found)) or ''
    if found ~= expected then return guard end
end
for _ = 1, tonumber(ARGV[2]) do
    local found = redis.call('TYPE', ARGV[at]).ok
    if found ~= 'none' and found ~= ARGV[at + 1] then
        return redis.error_reply('WRONGTYPE ' .. ARGV[at] .. ' is a ' .. found .. ', so nothing was written')
    end
    at = at + 2
end
local results = {}
while at <= #ARGV do results[#results + 1] = next_command() end
return results
"""
_TYPE_NEEDED = {
    command: kind
    for kind, commands in {
        "hash": "HSET HSETNX HDEL HINCRBY",
        "list": "LPUSH RPUSH LPOP LREM LTRIM LINSERT LSET",
        "set": "SADD SREM",
        "zset": "ZADD ZREM ZREMRANGEBYSCORE ZREMRANGEBYRANK",
        "stream": "XADD XDEL XTRIM",
        "string": "INCR INCRBY",
    }.items()
    for command in commands.split()
}


class Conflict(Exception):
    """A batch's guard did not hold, so nothing was written."""


class Batch:
    """Writes that happen together, with one fsync, and only if every guard holds.

    The module that owns a key offers functions that add to a batch; whoever made it commits it.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self._guards: list[Argument] = []
        self._failures: list[type[Conflict]] = []
        self._writes: list[Argument] = []
        self._types: dict[Argument, str] = {}
        self._count = 0
        self.afterwards: list[Callable[[], None]] = []  # such as removing a file; run in a thread

    @property
    def guards(self) -> int:
        return len(self._failures)

    @property
    def writes(self) -> int:
        return self._count

    def extend(self, other: Batch) -> None:
        self._guards += other._guards
        self._failures += other._failures
        self._writes += other._writes
        self._types = other._types | self._types
        self._count += other._count
        self.afterwards += other.afterwards

    def require(
        self,
        *read: Argument,
        equals: str | int | EllipsisType | None,
        otherwise: type[Conflict] = Conflict,
    ) -> None:
        expected = "" if equals is None else "*" if equals is ANYTHING else f"={equals}"
        self._guards += [expected, len(read), *read]
        self._failures.append(otherwise)

    def add(self, *command: Argument) -> int:
        """Add a command, and return the position of its result in what `commit` returns."""
        self._writes += [len(command), *command]
        if kind := _TYPE_NEEDED.get(str(command[0]).upper()):
            self._types.setdefault(command[1], kind)
        self._count += 1
        return self._count - 1

    async def commit(self) -> list[Any]:
        types = [part for pair in self._types.items() for part in pair]
        arguments = [len(self._failures), len(self._types), *self._guards, *types, *self._writes]
        results = await self.store.commit_script(args=arguments)
        if isinstance(results, int):
            raise self._failures[results - 1]
        for step in self.afterwards:
            await asyncio.to_thread(step)
        return list(results)


class Store:
    """The connections to Redis.

    `redis` serves the event loop. `blocking` serves threads: RQ's and the lease keeper's.
    """

    def __init__(self, url: str) -> None:
        options: dict[str, Any] = {"socket_timeout": SOCKET_TIMEOUT, "protocol": 2}
        # No automatic retries: a batch whose reply was lost would be applied twice.
        pool = redis.asyncio.BlockingConnectionPool.from_url(
            url, decode_responses=True, max_connections=100, retry=Retry(NoBackoff(), 0), **options
        )
        # Typed as Any because redis-py types each reply as a union of every possible shape.
        self.redis: Any = redis.asyncio.Redis.from_pool(pool)
        self.blocking = redis.Redis.from_url(
            url, max_connections=2000, retry=SyncRetry(NoBackoff(), 0), **options
        )
        self.commit_script = self.redis.register_script(_COMMIT)

    def batch(self) -> Batch:
        return Batch(self)

    async def close(self) -> None:
        await self.redis.aclose()
        self.blocking.connection_pool.disconnect(inuse_connections=False)


async def patiently(operation: Callable[[], Awaitable[T]]) -> T:
    """Repeat an idempotent operation until Redis is there to take it."""
    warned = False
    while True:
        try:
            return await operation()
        except redis.RedisError as error:
            if not warned:
                log.warning("Waiting for Redis: %s", error)
            warned = True
            await asyncio.sleep(0.25)
