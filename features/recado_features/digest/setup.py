"""Changing a digest. /digest and the model's tool both come here."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from recado_core.handlers import NoArguments
from recado_core.identity.access import Asker
from recado_core.identity.ids import background_conversation
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.process.resources import Resources
from recado_core.schedules import changes, wording
from recado_core.schedules.errors import BadSchedule
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.schedules.times import parse_days, parse_time
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, means, text
from recado_core.text.markdown import shorten, visible
from recado_core.text.urls import exact
from recado_core.transcript import Mark, Provenance
from recado_features.digest import SEND, data
from recado_features.digest.data import MOST_FEEDS, MOST_TOPICS
from recado_tools.web import feeds
from recado_tools.web.errors import WebError

LONGEST_TOPIC, LONGEST_FEED = 60, 500
_SERVICES = {"digest_hacker_news": data.HACKER_NEWS, "digest_trending": data.TRENDING}


@dataclass(frozen=True)
class Wishes:
    """As they were typed. None leaves a thing as it is."""

    on: bool | None = None
    time: str | None = None
    days: str | None = None
    topics: Sequence[str] | None = None
    add_feeds: Sequence[str] = ()
    remove_feeds: Sequence[str] = ()  # by URL or by number, or "all"
    here: bool = False


async def change(
    resources: Resources,
    batch: Batch,
    origin: Origin,
    asker: Asker,
    wishes: Wishes,
    marks: frozenset[Mark] = frozenset(),
) -> Schedule:
    """Setting up a digest, or giving it a time, also turns it on. Raises `BadSchedule`."""
    zone = asker.person.zone(resources.settings).key
    at = None if wishes.time is None else parse_time(wishes.time)
    days = None if wishes.days is None else parse_days(wishes.days)
    before = digest = await data.digest_for(batch.store, origin, zone)
    if wishes.topics is not None:
        digest = digest.but(topics=_topics(wishes.topics))
    kept = _without(digest.feeds, wishes.remove_feeds)
    digest = digest.but(feeds=await _with(resources, kept, wishes.add_feeds))
    if not (digest.topics or digest.feeds):
        raise BadSchedule("digest_empty")
    on = wishes.on if wishes.on is not None else bool(at) or digest.paused is None
    if wishes.here or (not origin.chat.private and (at or wishes.on)):
        # In a group, it takes the zone, language and rights of whoever last set it going.
        chat = origin.chat if wishes.here else digest.origin.chat
        digest = digest.but(zone=zone, origin=origin.but(chat=chat))
    if at or days or digest.paused or digest.zone != before.zone:
        digest = data.retimed(digest, at, days)
    digest = digest.but(
        paused=None if on else Pause.ASKED, provenance=digest.provenance | Provenance(marks=marks)
    )
    if before.revision is None:
        return await changes.create(batch, digest, origin)
    return changes.update(batch, before, digest, origin)


def _topics(given: Sequence[str]) -> tuple[str, ...]:
    if len(given) == 1 and means("digest_default", given[0]):
        return data.DEFAULT_TOPICS
    if len(given) == 1 and means("digest_none", given[0]):
        return ()
    named = (
        next((name for key, name in _SERVICES.items() if means(key, one)), " ".join(one.split()))
        for one in given
    )
    topics = tuple({topic.casefold(): topic for topic in named if topic}.values())
    if len(topics) > MOST_TOPICS or any(len(topic) > LONGEST_TOPIC for topic in topics):
        raise BadSchedule("digest_topics_size", count=MOST_TOPICS, length=LONGEST_TOPIC)
    return topics


def _without(known: tuple[str, ...], unwanted: Sequence[str]) -> tuple[str, ...]:
    gone = set()
    for one in unwanted:
        found = {
            url
            for number, url in enumerate(known, 1)
            if means("all", one) or one.strip() == str(number) or exact(one) == exact(url)
        }
        if not found:
            raise BadSchedule("digest_feed_unknown", given=shorten(one, 100))
        gone |= found
    return tuple(url for url in known if url not in gone)


async def _with(
    resources: Resources, known: tuple[str, ...], new: Sequence[str]
) -> tuple[str, ...]:
    """Each is read first, so that a wrong address is refused now and not every morning."""
    if len({*known, *new}) > MOST_FEEDS or any(len(url) > LONGEST_FEED for url in new):
        raise BadSchedule("digest_feeds_size", count=MOST_FEEDS, length=LONGEST_FEED)
    read = await asyncio.gather(*(feeds.read(resources, x) for x in new), return_exceptions=True)
    for given, outcome in zip(new, read, strict=True):
        if isinstance(outcome, WebError):
            raise BadSchedule("digest_feed_bad", given=shorten(given, 100), reason=outcome)
        if isinstance(outcome, BaseException):
            raise outcome
        known += (outcome.url,)
    return tuple(dict.fromkeys(known))


async def send_now(batch: Batch, origin: Origin) -> bool:
    """To this chat, whether or not the digest is on. False if one is already being made."""
    conversation = background_conversation(origin.audience, data.digest_id(origin.audience))
    if await inbox.length(batch.store, conversation):
        return False
    SEND.post(batch, conversation, origin.but(at=time.time(), message_id=None), NoArguments())
    return True


def describe(digest: Schedule, origin: Origin, asker: Asker) -> list[str]:
    """Lines of Markdown."""
    language, chat = origin.language, digest.origin.chat
    topics = [
        label("digest_trending", language) if t == data.TRENDING else t for t in digest.topics
    ]
    if is_on(digest):
        lines: list[str] = [text("digest_on", language, when=wording.when(digest, language))]
    else:
        lines = [text("digest_off", language, when=wording.rhythm(digest.cron or "", language))]
    lines.append(text("digest_topics", language, topics=visible(", ".join(topics)) or "—"))
    for number, url in enumerate(digest.feeds, 1):
        lines.append(text("digest_feed", language, number=number, url=url))
    if chat != origin.chat:
        lines.append(text("digest_elsewhere", language, app=chat.platform.title()))
    if asker.person.timezone is None and digest.origin.account in asker.person.accounts:
        lines.append(text("zone_assumed", language, zone=digest.zone))
    return lines


def is_on(digest: Schedule) -> bool:
    return digest.revision is not None and digest.paused is None


def show(batch: Batch, digest: Schedule, origin: Origin, asker: Asker, note: str = "") -> None:
    buttons = [
        Button(label=label(f"digest_button_{action}", origin.language), data=f"digest:{action}")
        for action in ("off" if is_on(digest) else "on", "now")
    ]
    lines = [*describe(digest, origin, asker), "", note]
    outbox.reply(batch, origin, "\n".join(lines).strip(), buttons=[buttons])
