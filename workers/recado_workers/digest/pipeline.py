"""A digest, from its sources to the chat, the workspace and the history."""

import asyncio
import logging
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from recado_core import activity, belongings, clock, outbox, urls
from recado_core.access import asker_of
from recado_core.schedules import digests, wording
from recado_core.schedules.schedule import Schedule
from recado_core.tasks import cancel
from recado_core.texts import text
from recado_core.transcript import Mark, Provenance
from recado_tools import textfiles
from recado_tools.tool import ToolError
from recado_workers.digest import choosing, gathering, writing
from recado_workers.jobs import JobContext
from recado_workers.llm.errors import ModelError
from recado_workers.turns import tasks

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.3


async def send(ctx: JobContext, digest: Schedule) -> None:
    making = asyncio.create_task(_make(ctx, digest), name="A digest")
    try:
        while not await activity.is_stopped(ctx.desk.store, ctx.origin):
            if (await asyncio.wait([making], timeout=_WATCH_SECONDS))[0]:
                break
        if making.done():
            return making.result()
    finally:
        if not making.done():
            await cancel([making])
    ctx.say("stopped")


async def _make(ctx: JobContext, digest: Schedule) -> None:
    """It awaits nothing once it has begun to fill the batch, so /stop leaves that empty."""
    services, origin, language = ctx.desk.services, digest.origin, digest.origin.language
    sources = await gathering.gather(services, digest)
    sent = await digests.sent_lately(services.store, origin.audience)
    items = await choosing.choose(services, sources, sent)
    if await asker_of(services.store, services.settings, origin) is None:
        return  # they lost their access meanwhile
    summaries, notes = {}, writing.failures(sources, language)
    try:
        summaries = await writing.summarise(services, origin, items) if items else {}
    except ModelError as error:
        notes.append(text("digest_headlines_only", language, reason=error.explain(language)))

    today = datetime.fromtimestamp(clock.now(), ZoneInfo(digest.zone))
    day = f"{wording.day_name(today.isoweekday(), language)} {today:%Y-%m-%d}"
    body = writing.entries(items, summaries, language) or [text("digest_nothing_new", language)]
    whole = "\n\n".join([text("digest_heading", language, day=day), *body, *notes])
    path = f"digests/news-{today:%Y-%m-%d}.md"
    await ctx.desk.lease.check()
    try:
        workspace = services.settings.workspace(origin.audience).resolve()
        await asyncio.to_thread(_save, workspace / path, whole)
        belongings.note(ctx.batch, origin.audience, path, origin.account)
    except (OSError, ToolError) as error:
        log.warning("A digest is sent, but could not be saved: %s", error)
        whole += "\n\n" + text("digest_not_saved", language, path=path)

    outbox.reply(ctx.batch, origin, whole)
    digests.note_sent(ctx.batch, origin.audience, {p for item in items for p in item.fingerprints})
    # So that "tell me more about the second" can open its link without an approval.
    links = [form for item in items for form in (item.story.url, writing.address(item))]
    provenance = Provenance(
        marks=frozenset([Mark.UNTRUSTED]), urls_found=tuple(map(urls.exact, links))
    )
    tasks.add_to_history(ctx.batch, origin, f"[The news digest, {path}]", whole, provenance)


def _save(file: Path, digest: str) -> None:
    """A second digest on one day goes below the first."""
    if file.resolve() != file:
        raise OSError("it is a link")
    earlier = textfiles.read_bytes(file) if file.exists() else b""
    content = f"{digest}\n".encode(errors="replace")
    if not earlier.endswith(content):  # as it does when this is repeated after a crash
        textfiles.write_bytes(file, earlier + b"\n---\n\n" * bool(earlier) + content)
