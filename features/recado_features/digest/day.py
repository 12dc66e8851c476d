"""The part of a brief that is about the reader's day. Code writes all of it."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from redis import RedisError

from recado_core.brief import SUPPLIERS, BriefSection, Day, Unavailable
from recado_core.identity.access import Asker
from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import literal, shorten
from recado_core.transcript import Provenance
from recado_features.digest import sections
from recado_features.digest.contents import contents_of, with_contents
from recado_workers.runtime.jobs import JobContext

log = logging.getLogger(__name__)

_SECONDS = 25  # for each section


@dataclass(frozen=True)
class WrittenDay:
    blocks: list[str]
    provenance: Provenance


def town_of(digest: Schedule, asker: Asker) -> str | None:
    """The one that was named for it, unless its person has moved since. A group has its own."""
    named, home = contents_of(digest), _home(digest, asker)
    return named.town if named.town and home in (None, named.home) else home


def with_town(digest: Schedule, asker: Asker, town: str) -> Schedule:
    return with_contents(digest, town=town, home=_home(digest, asker))


def _home(digest: Schedule, asker: Asker) -> str | None:
    return asker.person.town if digest.origin.chat.private else None


def today(digest: Schedule, asker: Asker) -> Day:
    return Day(datetime.fromtimestamp(clock.now(), ZoneInfo(digest.zone)), town_of(digest, asker))


async def write(ctx: JobContext, day: Day, wanted: Sequence[BriefSection]) -> WrittenDay:
    supplied = [one for one in wanted if one.name in SUPPLIERS]
    blocks = await asyncio.gather(*(_block(ctx, day, one) for one in supplied))
    shown = [(one, block) for one, block in zip(supplied, blocks, strict=True) if block]
    marks = frozenset(mark for one, _ in shown for mark in one.marks)
    return WrittenDay([block for _, block in shown], Provenance(marks=marks))


async def _block(ctx: JobContext, day: Day, section: BriefSection) -> str:
    language = ctx.origin.language
    title = sections.title(section, language)
    try:
        async with asyncio.timeout(_SECONDS):
            lines = await SUPPLIERS[section.name](ctx, day)
    except Unavailable as error:
        return text("brief_failed", language, section=title, why=shorten(str(error), 160))
    except RedisError:
        raise  # the job is taken up again
    except Exception:
        log.exception("The section %s of a brief failed", section.name)
        return text("brief_failed", language, section=title, why=label("brief_fault", language))
    if not lines:
        return ""
    if section.most == len(lines) == 1:
        return f"{section.icon} {lines[0]}"
    heading = f"{section.icon} **{literal(title)}**"
    if len(lines) > section.most:
        heading += f" {text('brief_more', language, count=len(lines) - section.most)}"
    return "\n".join([heading, *lines[: section.most]])
