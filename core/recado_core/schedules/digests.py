"""An audience's digest as a schedule: its defaults, and the links that it sent lately."""

from collections.abc import Iterable
from datetime import time

from recado_core import clock
from recado_core.ids import AudienceId
from recado_core.messages import Origin
from recado_core.schedules import stored
from recado_core.schedules.schedule import Kind, Schedule
from recado_core.store import Batch, Store

# Any other topic is searched for.
TRENDING, HACKER_NEWS = "trending repositories", "Hacker News"
DEFAULT_TOPICS = ("AI", "DevOps", "self-hosting", TRENDING, HACKER_NEWS)
MOST_TOPICS, MOST_FEEDS = 10, 20
_DEFAULT_CRON = "30 7 * * *"
_REMEMBERED_SECONDS = 7 * 86_400 + 7200  # a weekly digest sees the last, across a clock change too


def digest_id(audience: AudienceId) -> str:
    """An audience has at most one."""
    return f"digest{audience}"


async def digest_for(store: Store, origin: Origin, zone: str) -> Schedule:
    """The audience's; or else the default one, which has no `revision` until it is saved."""
    if found := await stored.get(store, digest_id(origin.audience)):
        return found
    default = Schedule(
        id=digest_id(origin.audience),
        kind=Kind.DIGEST,
        origin=origin,
        topics=DEFAULT_TOPICS,
        cron=_DEFAULT_CRON,
        zone=zone,
        next_at=0,
    )
    return default.from_now()


def retimed(digest: Schedule, at: time | None = None, days: str | None = None) -> Schedule:
    minute, hour, _, _, weekdays = (digest.cron or _DEFAULT_CRON).split()
    time_of_day = f"{at.minute} {at.hour}" if at else f"{minute} {hour}"
    return digest.but(cron=f"{time_of_day} * * {days or weekdays}").from_now()


def _sent(audience: AudienceId) -> str:
    return f"digest:sent:{audience}"  # hashes of links and titles, scored by when they were sent


async def sent_lately(store: Store, audience: AudienceId) -> set[str]:
    since = clock.now() - _REMEMBERED_SECONDS
    return set(await store.redis.zrangebyscore(_sent(audience), since, "+inf"))


def note_sent(batch: Batch, audience: AudienceId, fingerprints: Iterable[str]) -> None:
    for fingerprint in fingerprints:
        batch.add("ZADD", _sent(audience), clock.now(), fingerprint)
    batch.add("ZREMRANGEBYSCORE", _sent(audience), "-inf", clock.now() - _REMEMBERED_SECONDS)
    batch.add("EXPIRE", _sent(audience), _REMEMBERED_SECONDS)


def move_sent(batch: Batch, source: AudienceId, target: AudienceId) -> None:
    both = (_sent(source), _sent(target))
    batch.add("ZUNIONSTORE", _sent(target), 2, *both, "AGGREGATE", "MAX")
    batch.add("EXPIRE", _sent(target), _REMEMBERED_SECONDS)
    batch.add("DEL", _sent(source))
