"""Changing a digest. /digest and the model's tool both come here."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from recado_core.brief import BriefSection
from recado_core.errors import BadSchedule
from recado_core.handlers import JobType, NoArguments
from recado_core.identity.access import Asker
from recado_core.identity.ids import background_conversation
from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.process.resources import Resources
from recado_core.schedules import changes, wording
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.schedules.times import parse_days, parse_time
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label, means, text
from recado_core.text.markdown import shorten, visible
from recado_core.text.places import find_town
from recado_core.text.urls import exact
from recado_core.transcript import Mark, Provenance
from recado_features.digest import SEND, data, day, sections
from recado_features.digest.contents import contents_of, with_contents
from recado_features.digest.data import MOST_FEEDS, MOST_TOPICS
from recado_features.digest.taps import BriefTap, DigestTap
from recado_tools.web import feeds
from recado_tools.web.errors import WebError

LONGEST_TOPIC, LONGEST_FEED = 60, 500
_SERVICES = {"digest_hacker_news": data.HACKER_NEWS, "digest_trending": data.TRENDING}


@dataclass(frozen=True)
class Wishes:
    """Changes to a digest, as they were typed. None leaves a thing as it is."""

    on: bool | None = None
    time: str | None = None
    days: str | None = None
    topics: Sequence[str] | None = None
    add_feeds: Sequence[str] = ()
    remove_feeds: Sequence[str] = ()  # by URL or by number, or "all"
    here: bool = False
    sections: Sequence[str] | None = None
    add_sections: Sequence[str] = ()
    remove_sections: Sequence[str] = ()
    town: str | None = None

    @property
    def only_about_the_day(self) -> bool:
        """Say whether only the sections or the town change.

        Those count for /today too, so they start no daily message.
        """
        return (
            replace(self, sections=None, add_sections=(), remove_sections=(), town=None) == Wishes()
        )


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
        digest = with_contents(digest, topics=_topics(wishes.topics))
    kept = _without(contents_of(digest).feeds, wishes.remove_feeds)
    digest = with_contents(digest, feeds=await _with(resources, kept, wishes.add_feeds))
    digest = _with_sections(digest, wishes, origin.language)
    if sections.NEWS in sections.chosen(digest) and not (
        contents_of(digest).topics or contents_of(digest).feeds
    ):
        raise BadSchedule.of("digest_empty")
    if wishes.town:
        if not (town := await asyncio.to_thread(find_town, wishes.town, zone)):
            raise BadSchedule.of("digest_town_unknown", given=shorten(wishes.town, 60))
        digest = day.with_town(digest, asker, town.full_name)
    was_on = is_on(digest) if wishes.only_about_the_day else digest.paused is None
    on = wishes.on if wishes.on is not None else bool(at) or was_on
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


def _with_sections(digest: Schedule, wishes: Wishes, language: str) -> Schedule:
    added = [*wishes.add_sections, *(["weather"] if wishes.town else [])]
    if wishes.sections is None and not (added or wishes.remove_sections):
        return digest
    wanted = set(sections.chosen(digest))
    if wishes.sections is not None:
        wanted = set(sections.named(digest, wishes.sections, language))
    wanted |= set(sections.named(digest, added, language))
    if not (wanted := wanted - set(sections.named(digest, wishes.remove_sections, language))):
        raise BadSchedule.of("digest_no_sections")
    return sections.with_only(digest, wanted)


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
        raise BadSchedule.of("digest_topics_size", count=MOST_TOPICS, length=LONGEST_TOPIC)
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
            raise BadSchedule.of("digest_feed_unknown", given=shorten(one, 100))
        gone |= found
    return tuple(url for url in known if url not in gone)


async def _with(
    resources: Resources, known: tuple[str, ...], new: Sequence[str]
) -> tuple[str, ...]:
    """Add feeds.

    Each is read first, so that a wrong address is refused now and not every morning.
    """
    if len({*known, *new}) > MOST_FEEDS or any(len(url) > LONGEST_FEED for url in new):
        raise BadSchedule.of("digest_feeds_size", count=MOST_FEEDS, length=LONGEST_FEED)
    read = await asyncio.gather(*(feeds.read(resources, x) for x in new), return_exceptions=True)
    for given, outcome in zip(new, read, strict=True):
        if isinstance(outcome, WebError):
            raise BadSchedule.of("digest_feed_bad", given=shorten(given, 100), reason=outcome)
        if isinstance(outcome, BaseException):
            raise outcome
        known += (outcome.url,)
    return tuple(dict.fromkeys(known))


async def send_now(batch: Batch, origin: Origin, job: JobType[NoArguments] = SEND) -> bool:
    """Send the digest to this chat, whether or not the digest is on.

    False if one is already being made.
    """
    conversation = background_conversation(origin.audience, data.digest_id(origin.audience))
    if await inbox.length(batch.store, conversation):
        return False
    job.post(batch, conversation, origin.but(at=time.time(), message_id=None), NoArguments())
    return True


def describe(digest: Schedule, origin: Origin, asker: Asker) -> list[str]:
    """Lines of Markdown."""
    language, chat = origin.language, digest.origin.chat
    topics = [
        label("digest_trending", language) if t == data.TRENDING else t
        for t in contents_of(digest).topics
    ]
    if is_on(digest):
        lines: list[str] = [text("digest_on", language, when=wording.when(digest, language))]
    else:
        lines = [text("digest_off", language, when=wording.rhythm(digest.cron or "", language))]
    chosen, town = sections.chosen(digest), day.town_of(digest, asker)
    names = (
        sections.title(one, language) + (f" ({town})" if town and one.name == "weather" else "")
        for one in chosen
    )
    lines.append(text("digest_sections", language, names=", ".join(names)))
    if sections.NEWS in chosen:
        lines.append(text("digest_topics", language, topics=visible(", ".join(topics)) or "—"))
    for number, url in enumerate(contents_of(digest).feeds, 1):
        lines.append(text("digest_feed", language, number=number, url=url))
    if chat != origin.chat:
        lines.append(text("digest_elsewhere", language, app=chat.platform.title()))
    return [*lines, *town_hint(chosen, town, language)]


def town_hint(wanted: Sequence[BriefSection], town: str | None, language: str) -> list[str]:
    lacking = not town and any(one.name == "weather" for one in wanted)
    return [text("digest_town_wanted", language)] if lacking else []


def is_on(digest: Schedule) -> bool:
    return digest.revision is not None and digest.paused is None


def summary(digest: Schedule, origin: Origin, asker: Asker) -> str:
    return "\n".join(describe(digest, origin, asker))


def buttons(digest: Schedule, origin: Origin) -> list[list[Button]]:
    first = [
        DigestTap(action=action).button(label(f"digest_button_{action}", origin.language))
        for action in ("off" if is_on(digest) else "on", "now")
    ]
    return [first, [BriefTap().button(label("digest_button_sections", origin.language))]]


def switches(digest: Schedule, language: str) -> list[list[Button]]:
    """Make a button for each section.

    It names the state that it leads to, so a double tap does no harm.
    """
    chosen = sections.chosen(digest)
    every = [
        BriefTap(action="off" if one in chosen else "on", section=one.name).button(
            f"{'✅' if one in chosen else '⬜'} {sections.title(one, language)}"
        )
        for one in sections.possible(digest)
    ]
    return [every[at : at + 2] for at in range(0, len(every), 2)]
