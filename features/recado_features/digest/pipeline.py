"""A digest, from its sources to the chat, the workspace and the history."""

import logging
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from recado_core.identity.access import asker_of
from recado_core.mailbox import activity, outbox
from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.text import urls
from recado_core.text.catalogue import dated, text
from recado_core.transcript import Mark, Provenance
from recado_features.digest import choosing, data, gathering, writing
from recado_tools.tool import ToolError
from recado_tools.workspace import saving
from recado_workers.llm.errors import ModelError
from recado_workers.runtime.jobs import JobContext
from recado_workers.turns import tasks
from recado_workers.turns.stopping import Stopped, unless_stopped

log = logging.getLogger(__name__)


async def send(ctx: JobContext, digest: Schedule) -> None:
    try:
        if await activity.is_stopped(ctx.store, ctx.origin):
            raise Stopped
        await unless_stopped(ctx.store, ctx.origin, _make(ctx, digest))
    except Stopped:
        ctx.say("stopped")


async def _make(ctx: JobContext, digest: Schedule) -> None:
    """It awaits nothing once it has begun to fill the batch, so /stop leaves that empty."""
    services, origin, language = ctx.resources, digest.origin, digest.origin.language
    sources = await gathering.gather(services, digest)
    sent = await data.sent_lately(services.store, origin.audience)
    items = await choosing.choose(services, sources, sent)
    if await asker_of(services.store, services.settings, origin) is None:
        return  # they lost their access meanwhile
    summaries, notes = {}, writing.failures(sources, language)
    try:
        summaries = await writing.summarise(services, origin, items) if items else {}
    except ModelError as error:
        notes.append(text("digest_headlines_only", language, reason=error.explain(language)))

    today = datetime.fromtimestamp(clock.now(), ZoneInfo(digest.zone))
    day = dated("pattern_day", language, today)
    body = writing.entries(items, summaries, language) or [text("digest_nothing_new", language)]
    whole = "\n\n".join([text("digest_heading", language, day=day), *body, *notes])
    name = f"news-{today:%Y-%m-%d}.md"
    path = f"{data.FOLDER.name}/{name}"
    await ctx.locked.lease.check()
    try:
        await saving.save(services, ctx.batch, origin, data.FOLDER, name, partial(_added, whole))
    except (OSError, ToolError) as error:
        log.warning("A digest is sent, but could not be saved: %s", error)
        whole += "\n\n" + text("digest_not_saved", language, path=path)

    outbox.reply(ctx.batch, origin, whole)
    data.note_sent(ctx.batch, origin.audience, {p for item in items for p in item.fingerprints})
    # So that "tell me more about the second" can open its link without an approval.
    links = [form for item in items for form in (item.story.url, writing.address(item))]
    provenance = Provenance(
        marks=frozenset([Mark.UNTRUSTED]), urls_found=tuple(map(urls.exact, links))
    )
    tasks.add_to_history(ctx.batch, origin, f"[The news digest, {path}]", whole, provenance)


def _added(digest: str, earlier: bytes) -> bytes:
    """A second digest on one day goes below the first."""
    content = f"{digest}\n".encode(errors="replace")
    if earlier.endswith(content):  # as it does when this is repeated after a crash
        return earlier
    return earlier + b"\n---\n\n" * bool(earlier) + content
