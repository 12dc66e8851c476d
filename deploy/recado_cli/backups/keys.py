"""Redis's keys as JSON Lines. Unlike a dump file, any version of Redis or Valkey can take those."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

import redis

from recado_cli import inventory
from recado_core.settings import Settings
from recado_core.storage import formats

# One script, so that all the keys are of one moment.
_READ_ALL = """#!lua flags=no-writes
local reads = {
    string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'}, list = {'LRANGE', 0, -1},
    zset = {'ZRANGE', 0, -1, 'WITHSCORES'}, stream = {'XRANGE', '-', '+'},
}
local found = {}
for _, key in ipairs(redis.call('KEYS', '*')) do
    local kind = redis.call('TYPE', key).ok
    local read = reads[kind]
    if read then
        local value = redis.call(read[1], key, unpack(read, 2))
        found[#found + 1] = {key, kind, redis.call('PEXPIRETIME', key), value}
    end
end
return found
"""
_AT_ONCE = 1000  # an even number, since some values come in pairs


def connect(settings: Settings) -> redis.Redis:
    """Connect to Redis with no timeout, since a large store takes a while."""
    return redis.Redis.from_url(
        settings.store_url, protocol=2, decode_responses=True, encoding_errors="surrogateescape"
    )


def dump(client: redis.Redis, *, secrets: bool, every_key: bool = False) -> Iterator[bytes]:
    everything: Any = client.eval_ro(_READ_ALL, 0)
    for key, kind, expires, value in everything:
        if every_key or inventory.is_backed_up(key, secrets=secrets):
            line = {"key": key, "kind": kind, "expires": expires, "value": value}
            yield json.dumps(line).encode() + b"\n"


def as_dict(line: dict[str, Any]) -> dict[str, str]:
    """A hash's fields, from its parsed line."""
    return dict(zip(line["value"][::2], line["value"][1::2], strict=True))


def load(client: redis.Redis, lines: Iterable[bytes]) -> str:
    """Load a backup's keys.

    Returns the format's version, which the caller sets once all else is restored.
    """
    version, together = str(formats.CURRENT), client.pipeline(transaction=False)
    for line in map(json.loads, lines):
        if line["key"] == formats.KEY:
            version = line["value"]
            continue
        for command in _commands(line["key"], line["kind"], line["value"]):
            together.execute_command(*command)  # type: ignore[no-untyped-call]
            if len(together) >= _AT_ONCE:
                together.execute()
        if line["expires"] > 0:
            together.pexpireat(line["key"], line["expires"])
    together.execute()
    return version


def _commands(key: str, kind: str, value: Any) -> Iterator[list[str]]:
    if kind == "string":
        yield ["SET", key, value]
    elif kind == "stream":
        yield from (["XADD", key, position, *fields] for position, fields in value)
    else:
        verb = {"hash": "HSET", "set": "SADD", "list": "RPUSH", "zset": "ZADD"}[kind]
        items = iter(reversed(value) if kind == "zset" else value)  # ZADD wants scores first
        while part := list(itertools.islice(items, _AT_ONCE)):
            yield [verb, key, *part]
