"""A digest, from its sources to the chat, the workspace and the history."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from recado_core.brief import BriefSection
from recado_core.identity.access import asker_of
from recado_core.mailbox import activity, outbox
from recado_core.schedules.schedule import Schedule
from recado_core.text import urls
from recado_core.text.catalogue import dated, text
from recado_core.transcript import Mark, Provenance
from recado_features.digest import choosing, data, day, gathering, sections, writing
from recado_features.digest.choosing import NewsItem
from recado_tools.tool import ToolError
from recado_tools.workspace import saving
from recado_workers.llm.errors import ModelError
from recado_workers.runtime.jobs import JobContext
from recado_workers.turns import tasks
from recado_workers.turns.stopping import Stopped, unless_stopped

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _News:
    items: list[NewsItem]
    blocks: list[str]
    undated: set[str]


async def send(ctx: JobContext, digest: Schedule, wanted: Sequence[BriefSection]) -> None:
    try:
        if await activity.is_stopped(ctx.store, ctx.origin):
            raise Stopped
        await unless_stopped(ctx.store, ctx.origin, _make(ctx, digest, wanted))
    except Stopped:
        ctx.say("stopped")


async def _make(ctx: JobContext, digest: Schedule, wanted: Sequence[BriefSection]) -> None:
    """Make a digest.

    It awaits nothing once it has begun to fill the batch, so /stop leaves that empty.
    """
    origin, language, today = digest.origin, digest.origin.language, day.today(digest, ctx.asker)
    news = await _news(ctx, digest) if sections.NEWS in wanted else None
    own = await day.write(ctx, today, wanted)
    if await asker_of(ctx.store, ctx.settings, origin) is None:
        return  # they lost their access meanwhile
    date = dated("pattern_day", language, today.now)
    heading = text("digest_heading" if news else "brief_heading", language, day=date)
    if news is None:
        whole = "\n\n".join([heading, *(own.blocks or [text("brief_empty", language)])])
        outbox.reply(ctx.batch, origin, whole)
        return tasks.add_to_history(ctx.batch, origin, "[The day's brief]", whole, own.provenance)

    between = [text("digest_news_heading", language)] if own.blocks else []
    whole = "\n\n".join([heading, *own.blocks, *between, *news.blocks])
    name = f"news-{today.date}.md"
    path = f"{data.FOLDER.name}/{name}"
    # Only the news is saved: research's specialists can read the workspace.
    saved = partial(_added, "\n\n".join([heading, *news.blocks]))
    await ctx.locked.lease.check()
    try:
        await saving.save(ctx.resources, ctx.batch, origin, data.FOLDER, name, saved)
    except (OSError, ToolError) as error:
        log.warning("A digest is sent, but could not be saved: %s", error)
        whole += "\n\n" + text("digest_not_saved", language, path=path)

    outbox.reply(ctx.batch, origin, whole)
    data.note_sent(ctx.batch, origin.audience, _fingerprints(news.items), news.undated)
    # So that "tell me more about the second" can open its link without an approval.
    links = [form for item in news.items for form in (item.story.url, writing.address(item))]
    provenance = own.provenance | Provenance(
        marks=frozenset([Mark.UNTRUSTED]), urls_found=tuple(map(urls.exact, links))
    )
    tasks.add_to_history(ctx.batch, origin, f"[The news digest, {path}]", whole, provenance)


async def _news(ctx: JobContext, digest: Schedule) -> _News | None:
    """Gather and summarise the news, or give None if they have lost their access.

    The model is shown nothing but the news.
    """
    services, origin, language = ctx.resources, digest.origin, digest.origin.language
    sources = await gathering.gather(services, digest)
    sent = await data.sent_lately(services.store, origin.audience)
    items = await choosing.choose(services, sources, sent)
    if await asker_of(services.store, services.settings, origin) is None:
        return None
    summaries, notes = {}, writing.failures(sources, language)
    try:
        summaries = await writing.summarise(services, origin, items) if items else {}
    except ModelError as error:
        notes.append(text("digest_headlines_only", language, reason=error.explain(language)))
    body = writing.entries(items, summaries, language) or [text("digest_nothing_new", language)]
    return _News(items, [*body, *notes], choosing.undated(sources, sent | _fingerprints(items)))


def _fingerprints(items: list[NewsItem]) -> set[str]:
    return {fingerprint for item in items for fingerprint in item.fingerprints}


def _added(digest: str, earlier: bytes) -> bytes:
    """A second digest on one day goes below the first."""
    content = f"{digest}\n".encode(errors="replace")
    if earlier.endswith(content):  # as it does when this is repeated after a crash
        return earlier
    return earlier + b"\n---\n\n" * bool(earlier) + content
