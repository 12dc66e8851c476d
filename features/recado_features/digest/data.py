"""An audience's digest as a schedule: its defaults, and the links that it sent lately."""

from collections.abc import Callable, Iterable
from datetime import time
from typing import Any

from recado_core.identity.ids import AudienceId
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.process.resources import Resources
from recado_core.schedules import changes, stored
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Schedule
from recado_core.storage.declared import Backup, Because, Data, Moving, WorkspaceFolder
from recado_core.storage.store import Batch, Store
from recado_features.digest import sections
from recado_features.digest.contents import Contents, contents_of, with_contents

# Any other topic is searched for.
TRENDING, HACKER_NEWS = "trending repositories", "Hacker News"
DEFAULT_TOPICS = ("AI", "DevOps", "self-hosting", TRENDING, HACKER_NEWS)
MOST_TOPICS, MOST_FEEDS = 10, 20
_DEFAULT_CRON = "30 7 * * *"
_REMEMBERED_SECONDS = 7 * 86_400 + 7200  # a weekly digest sees the last, across a clock change too
_UNDATED_SECONDS = 366 * 86_400  # since the entry was last seen in its feed
_LAST_NEWS = "last"  # among the hashes


def digest_id(audience: AudienceId) -> str:
    """An audience has at most one."""
    return f"digest{audience}"


async def digest_for(store: Store, origin: Origin, zone: str) -> Schedule:
    """The audience's; or else the default one, which has no `revision` until it is saved."""
    if found := await stored.get(store, digest_id(origin.audience)):
        return found
    default = Schedule(
        id=digest_id(origin.audience),
        kind=KIND.name,
        origin=origin,
        cron=_DEFAULT_CRON,
        zone=zone,
        next_at=0,
    )
    return default.with_details(Contents(topics=DEFAULT_TOPICS)).from_now()


def retimed(digest: Schedule, at: time | None = None, days: str | None = None) -> Schedule:
    minute, hour, _, _, weekdays = (digest.cron or _DEFAULT_CRON).split()
    time_of_day = f"{at.minute} {at.hour}" if at else f"{minute} {hour}"
    return digest.but(cron=f"{time_of_day} * * {days or weekdays}").from_now()


def _sent(audience: AudienceId) -> str:
    return f"digest:sent:{audience}"  # hashes of links and titles, scored by when they were sent


async def sent_lately(store: Store, audience: AudienceId) -> set[str]:
    since = clock.now() - _REMEMBERED_SECONDS
    return set(await store.redis.zrangebyscore(_sent(audience), since, "+inf"))


async def news_sent_since(store: Store, audience: AudienceId, since: float) -> bool:
    return bool((await store.redis.zscore(_sent(audience), _LAST_NEWS) or 0) >= since)


def note_sent(
    batch: Batch, audience: AudienceId, fingerprints: Iterable[str], undated: Iterable[str]
) -> None:
    """An entry with no date never grows too old to be chosen, so it is remembered far longer."""
    for fingerprint in (*fingerprints, _LAST_NEWS):
        batch.add("ZADD", _sent(audience), clock.now(), fingerprint)
    for fingerprint in undated:
        score = clock.now() + _UNDATED_SECONDS - _REMEMBERED_SECONDS
        batch.add("ZADD", _sent(audience), score, fingerprint)
    batch.add("ZREMRANGEBYSCORE", _sent(audience), "-inf", clock.now() - _REMEMBERED_SECONDS)
    batch.add("EXPIRE", _sent(audience), _UNDATED_SECONDS)


async def _move_sent(move: Moving) -> None:
    digest = await stored.get(move.store, digest_id(move.source))
    if digest is None or digest.origin.account in move.accounts:
        both = (_sent(move.source), _sent(move.target))
        move.batch.add("ZUNIONSTORE", _sent(move.target), 2, *both, "AGGREGATE", "MAX")
        move.batch.add("EXPIRE", _sent(move.target), _UNDATED_SECONDS)
        move.batch.add("DEL", _sent(move.source))


def _without(digest: Schedule, named: Callable[[str], bool]) -> Schedule:
    held = contents_of(digest)
    if not any(named(one) for one in held.words if one not in DEFAULT_TOPICS):
        return digest
    topics = tuple(t for t in held.topics if t in DEFAULT_TOPICS or not named(t))
    feeds = tuple(url for url in held.feeds if not named(url))
    town, home = (None if place and named(place) else place for place in (held.town, held.home))
    topics = topics if topics or feeds else DEFAULT_TOPICS
    return with_contents(digest, topics=topics, feeds=feeds, town=town, home=home)


def _joined(arriving: Schedule, present: Schedule | None) -> Schedule:
    """A person has one digest. Of two, the one that is on stays, and gains the other's sources."""
    renamed = arriving.but(id=digest_id(arriving.origin.audience), revision=None)
    if present is None:
        return renamed
    kept = renamed.but(revision=present.revision) if present.paused else present
    own, new = contents_of(present), contents_of(arriving)
    return with_contents(
        kept.but(provenance=present.provenance | arriving.provenance),
        topics=tuple(dict.fromkeys(own.topics + new.topics))[:MOST_TOPICS],
        feeds=tuple(dict.fromkeys(own.feeds + new.feeds))[:MOST_FEEDS],
    )


KIND = ScheduleKind(
    "digest", "📰", Contents, title="digest_name", shared=True, without=_without, joined=_joined
)


async def name_the_contents(resources: Resources, batch: Batch) -> None:
    def renewed(old: dict[str, Any]) -> Contents:
        held = Contents(topics=old["topics"], feeds=old["feeds"], **old.get("details", {}))
        if "left_out" in old.get("details", {}):
            return held
        # One from before there were sections stays as it was: only news.
        others = sections.possible(Schedule.model_validate(old))[:-1]
        return held.but(left_out=tuple(one.name for one in others), not_chosen=True)

    await changes.migrate(batch, KIND, renewed)


FOLDER = WorkspaceFolder(name="digests", untrusted=True)
_ONLY_HASHES = Because("They are only hashes of public links.")
DATA = Data(
    name="links that a digest sent",
    keys=("digest:sent:*", "digest:owner"),
    forget=_ONLY_HASHES,
    link=_move_sent,
    unlink=_move_sent,
    export=_ONLY_HASHES,
    retention=Because("They last a week, or a year for an entry that has no date."),
    backup=Backup.ALWAYS,
)
