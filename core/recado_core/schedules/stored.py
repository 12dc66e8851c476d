"""Schedules in Redis. A write is refused if the schedule has changed since it was read."""

import json
from collections.abc import Iterable
from typing import Any

from recado_core.identity.ids import AudienceId, new_id
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.storage.store import ANYTHING, Batch, Store

KEY = "schedules"  # id -> Schedule
_REVISIONS = "schedules:revisions"  # id -> Schedule.revision, where a guard can read it
_DUE = "schedules:due"  # the ids that are not paused, scored by their next run
_HELD = "schedules:held"  # the ids that wait for a model
_LINE = "schedules:waiting"  # the ids that are due and wait their turn, scored by when they came
_STATES = "schedules:states"  # id -> what its runs remember, in a form that is its kind's own


def _of(audience: AudienceId) -> str:
    return f"schedules:of:{audience}"


async def get(store: Store, schedule: str) -> Schedule | None:
    stored = await store.redis.hget(KEY, schedule)
    return Schedule.load(stored) if stored else None


async def everything(store: Store) -> list[Schedule]:
    """List all schedules, soonest first, and then the paused ones."""
    return _in_order(await store.redis.hvals(KEY))


async def as_json(store: Store) -> list[dict[str, Any]]:
    """Read all schedules as they are stored, for a migration."""
    return [json.loads(one) for one in await store.redis.hvals(KEY)]


async def of(store: Store, audience: AudienceId) -> list[Schedule]:
    return await _in_set(store, _of(audience))


async def held(store: Store) -> list[Schedule]:
    return await _in_set(store, _HELD)


async def due(store: Store, now: float, most: int) -> list[str]:
    return list(await store.redis.zrangebyscore(_DUE, "-inf", now, start=0, num=most))


async def _in_set(store: Store, key: str) -> list[Schedule]:
    ids = list(await store.redis.smembers(key))
    return _in_order(await store.redis.hmget(KEY, ids)) if ids else []


def _in_order(stored: Iterable[str | None]) -> list[Schedule]:
    found = (Schedule.load(one) for one in stored if one)
    return sorted(found, key=lambda s: (s.paused is not None, s.woken, s.next_at, s.id))


def save(batch: Batch, schedule: Schedule) -> Schedule:
    batch.require("HGET", _REVISIONS, schedule.id, equals=schedule.revision)
    schedule = schedule.but(revision=new_id())
    batch.add("HSET", KEY, schedule.id, schedule.dump())
    batch.add("HSET", _REVISIONS, schedule.id, schedule.revision or "")
    batch.add("SADD", _of(schedule.origin.audience), schedule.id)
    batch.add("SADD" if schedule.paused is Pause.MODEL else "SREM", _HELD, schedule.id)
    batch.add("ZREM", _LINE, schedule.id)
    if schedule.paused or schedule.woken:
        batch.add("ZREM", _DUE, schedule.id)
    else:
        batch.add("ZADD", _DUE, schedule.next_at, schedule.id)
    return schedule


def remove(batch: Batch, schedule: Schedule) -> None:
    batch.require("HGET", _REVISIONS, schedule.id, equals=schedule.revision)
    batch.add("HDEL", KEY, schedule.id)
    batch.add("HDEL", _REVISIONS, schedule.id)
    drop_state(batch, schedule.id)
    unlist(batch, schedule)
    batch.add("SREM", _HELD, schedule.id)
    batch.add("ZREM", _DUE, schedule.id)
    batch.add("ZREM", _LINE, schedule.id)


def unlist(batch: Batch, schedule: Schedule) -> None:
    """Take a schedule off its audience's list, before it is saved under another audience."""
    batch.add("SREM", _of(schedule.origin.audience), schedule.id)


def put_off(batch: Batch, schedule: str, until: float) -> None:
    """Put off a schedule that could not be fired, so that it does not stand in the way of the
    others.
    """
    batch.add("ZADD", _DUE, "XX", until, schedule)
    batch.add("ZADD", _LINE, "XX", until, schedule)


async def first_in_line(store: Store, now: float, most: int) -> list[str]:
    return list(await store.redis.zrangebyscore(_LINE, "-inf", now, start=0, num=most))


def put_in_line(batch: Batch, schedule: Schedule) -> None:
    batch.require("HGET", _REVISIONS, schedule.id, equals=schedule.revision)
    batch.add("ZREM", _DUE, schedule.id)
    batch.add("ZADD", _LINE, schedule.next_at, schedule.id)


async def state(store: Store, schedule: str) -> str | None:
    found: str | None = await store.redis.hget(_STATES, schedule)
    return found


def keep_state(batch: Batch, schedule: Schedule, kept: str) -> None:
    """Store what a schedule's runs remember.

    It goes when the schedule does. `batch` is refused if that has happened already.
    """
    if schedule.revision:
        batch.require("HGET", _REVISIONS, schedule.id, equals=ANYTHING)
    batch.add("HSET", _STATES, schedule.id, kept)


def drop_state(batch: Batch, schedule: str) -> None:
    batch.add("HDEL", _STATES, schedule)
