"""Health. Each part reports its own, and a part that has gone quiet is not healthy."""

import asyncio
import contextlib
import socket
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import NoReturn

import redis
from pydantic import InstanceOf

from recado_core.identity.ids import new_id
from recado_core.oversight import damage, model_health
from recado_core.process.background import alongside, repeat
from recado_core.settings import Settings
from recado_core.storage import disk
from recado_core.storage.declared import Backup, Every, wordless
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import Phrase

_KEY = "health"
_FAILURES = "health:failures"  # what -> how often it has failed
_FAILURES_SECONDS = 86_400
_BEAT_SECONDS = 2
_STALE_SECONDS = 8
_FORGOTTEN_SECONDS = 300


class HealthReport(Record):
    problem: InstanceOf[Phrase] | Text | None = None
    warning: InstanceOf[Phrase] | Text | None = (
        None  # it works less well, and a restart would not help
    )
    detail: Text = ""
    at: float = 0


@dataclass(frozen=True)
class Health:
    parts: dict[str, HealthReport]

    @property
    def problems(self) -> dict[str, str]:
        return {name: part.problem for name, part in self.parts.items() if part.problem}

    @property
    def warnings(self) -> dict[str, str]:
        return {name: part.warning for name, part in self.parts.items() if part.warning}


async def report(
    store: Store,
    part: str,
    problem: str | None = None,
    detail: str = "",
    *,
    warning: str | None = None,
) -> None:
    beat = HealthReport(problem=problem, warning=warning, detail=detail, at=time.time())
    await store.redis.hset(_KEY, part, beat.dump())


def count_failure(batch: Batch, what: str) -> None:
    """Count a failure of background work that no one would see fail.

    It is a warning until a day has no more.
    """
    batch.add("HINCRBY", _FAILURES, what, 1)
    batch.add("EXPIRE", _FAILURES, _FAILURES_SECONDS)


def clear_failures(batch: Batch, what: str) -> None:
    batch.add("HDEL", _FAILURES, what)


async def keep_reporting(store: Store, part: str, problem: Callable[[], str | None]) -> NoReturn:
    await repeat(f"{part}'s health report", lambda: report(store, part, problem()), _BEAT_SECONDS)


@contextlib.asynccontextmanager
async def present(store: Store, role: str) -> AsyncIterator[None]:
    """Report for the length of the block that this process is there."""
    part = on_this_host(role) + new_id()[:6]
    try:
        async with alongside(keep_reporting(store, part, lambda: None)):
            yield
    finally:
        with contextlib.suppress(redis.RedisError):  # then the report goes stale by itself
            await withdraw(store, part)


def on_this_host(role: str) -> str:
    """How the names of such processes' reports begin."""
    return f"{role}:{socket.gethostname()}:"


async def withdraw(store: Store, part: str) -> None:
    await store.redis.hdel(_KEY, part)


async def live_parts(store: Store) -> dict[str, HealthReport]:
    reports = {name: HealthReport.load(r) for name, r in (await store.redis.hgetall(_KEY)).items()}
    return {name: r for name, r in reports.items() if time.time() - r.at < _STALE_SECONDS}


async def forget_the_dead(store: Store) -> None:
    for name, stored in (await store.redis.hgetall(_KEY)).items():
        if time.time() - HealthReport.load(stored).at > _FORGOTTEN_SECONDS:
            await withdraw(store, name)


async def check(store: Store, settings: Settings) -> Health:
    full = {"disk": HealthReport(problem=why)} if (why := disk.problem(settings)) else {}
    try:
        async with asyncio.timeout(3):
            parts = await live_parts(store)
            for part, (what, stops) in (await model_health.troubles(store, settings)).items():
                parts[part] = HealthReport(problem=what) if stops else HealthReport(warning=what)
            failures = await store.redis.hgetall(_FAILURES)
            damaged = await damage.noted(store)
    except (redis.RedisError, TimeoutError) as error:
        return Health(
            full | {"redis": HealthReport(problem=f"not answering ({type(error).__name__})")}
        )
    if damaged:
        parts[damage.RECORDS] = HealthReport(problem=damage.in_words(settings))
    for what, count in failures.items():
        parts[what] = HealthReport(warning=Phrase("cause_failures", value=count))
    for platform in settings.platforms:
        parts.setdefault(platform, HealthReport(problem=Phrase("cause_no_gateway")))
    if not any(name.startswith("worker:") for name in parts):
        parts["worker"] = HealthReport(problem=Phrase("cause_no_worker"))
    if not settings.model:
        parts["model"] = HealthReport(problem=Phrase("cause_no_model"))
    return Health({"redis": HealthReport(), **parts, **full})


DATA = wordless(
    "health",
    _KEY,
    _FAILURES,
    lasts=Every(300, lambda own: forget_the_dead(own.store)),
    backup=Backup.NEVER,
)
