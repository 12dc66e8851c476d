"""An audience's digest as a schedule: its defaults, and the links that it sent lately."""

from collections.abc import Callable, Iterable
from datetime import time

from recado_core.identity.ids import AudienceId
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.process.resources import Resources
from recado_core.schedules import stored
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Schedule
from recado_core.storage.declared import Backup, Because, Data, Moving, WorkspaceFolder
from recado_core.storage.store import Batch, Store
from recado_features.digest import sections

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
        topics=DEFAULT_TOPICS,
        details={"left_out": []},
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
    topics = tuple(t for t in digest.topics if t in DEFAULT_TOPICS or not named(t))
    feeds = tuple(url for url in digest.feeds if not named(url))
    details = {k: v for k, v in digest.details.items() if not (isinstance(v, str) and named(v))}
    topics = topics if topics or feeds else DEFAULT_TOPICS
    return digest.but(topics=topics, feeds=feeds, details=details)


def _joined(arriving: Schedule, present: Schedule | None) -> Schedule:
    """A person has one digest. Of two, the one that is on stays, and gains the other's sources."""
    renamed = arriving.but(id=digest_id(arriving.origin.audience), revision=None)
    if present is None:
        return renamed
    kept = renamed.but(revision=present.revision) if present.paused else present
    return kept.but(
        topics=tuple(dict.fromkeys(present.topics + arriving.topics))[:MOST_TOPICS],
        feeds=tuple(dict.fromkeys(present.feeds + arriving.feeds))[:MOST_FEEDS],
        provenance=present.provenance | arriving.provenance,
    )


KIND = ScheduleKind(
    "digest", "📰", title="digest_name", shared=True, without=_without, joined=_joined
)


async def _name_their_sections(resources: Resources, batch: Batch) -> None:
    """Keep a digest from before there were sections as it was: only news."""
    for digest in await stored.everything(resources.store):
        if digest.kind == KIND.name and "left_out" not in digest.details:
            only_news = sections.with_only(digest, [sections.NEWS])
            stored.save(
                batch, only_news.but(details=only_news.details | {sections.NOT_CHOSEN: True})
            )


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
    migrations={2: _name_their_sections},
)
