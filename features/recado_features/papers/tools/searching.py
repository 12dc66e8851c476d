"""Searching papers by their words and their meaning."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

from pydantic import Field

from recado_core.storage.records import storable
from recado_core.transcript import Mark
from recado_memory.embedder import Embedder
from recado_memory.errors import RecallDown
from recado_tools.context import ToolContext
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool
from recado_tools.workspace.paths import Reach, shared_workspaces
from recado_tools.workspace.tools.reading import note_source

from ..data import LEFT_OUT
from ..index import sources
from ..index.database import PaperDatabase
from ..index.librarian import Backlog, Librarian
from ..index.meaning import PaperVectors
from ..index.ranking import PaperHit, best_papers
from ..index.sources import PaperSource

log = logging.getLogger(__name__)

WAIT_SECONDS = 15  # for files that are not yet indexed
_MEANING_SECONDS = 20
_MOST_NAMED = 5


def searchable(ctx: ToolContext, reach: Reach) -> list[PaperSource]:
    """List the sources whose papers a request may search."""
    audiences = [ctx.origin.audience, *shared_workspaces(ctx.origin, ctx.asker).values()]
    workspaces = [sources.workspace(ctx.settings, one) for one in dict.fromkeys(audiences)]
    return workspaces + (sources.followed_folders(ctx.settings) if reach.extra else [])


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    family="data",
    offer=Availability(for_research=True),
)
async def search_files(
    ctx: ToolContext, query: Annotated[str, Field(min_length=1, max_length=1000)], path: str = "."
) -> str:
    """Search their papers, scans and notes by meaning, in any language. In your answer, name the file
    and the page."""
    reach = Reach.of(ctx)
    if not (start := reach.resolve(path)).exists():
        raise ToolError(f"{path} does not exist.")
    within = None if start == reach.workspace else start
    chosen = [
        source
        for source in searchable(ctx, reach)
        if within is None or within.is_relative_to(source.root)
    ]
    librarian = ctx.resources.get(Librarian)
    backlogs = await asyncio.gather(*(librarian.catch_up(one, WAIT_SECONDS) for one in chosen))
    cosines, trouble = await _cosines(ctx, query, chosen)
    hits = await asyncio.to_thread(best_papers, query, cosines, within)
    left_out = await ctx.store.redis.smembers(LEFT_OUT)  # the index may be a moment behind
    results = [
        _shown(ctx, reach, hit)
        for hit in hits
        if hit.paper.stamp not in left_out and reach.allows(hit.source.root / hit.paper.path)
    ]
    notes = [*trouble, *_on_backlogs(ctx, backlogs), *await _on_unread(ctx, reach, chosen, within)]
    return "\n\n".join([*(results or ["No matches."]), *(f"[{note}]" for note in notes)])


async def _cosines(
    ctx: ToolContext, query: str, chosen: list[PaperSource]
) -> tuple[dict[PaperSource, dict[str, float]], list[str]]:
    """Ask Chroma for what is closest in meaning, and say so if it cannot tell."""
    embedder = ctx.resources.get(Embedder)
    cosines: dict[PaperSource, dict[str, float]] = {source: {} for source in chosen}
    if not embedder.enabled or not any(source.index_file.exists() for source in chosen):
        return cosines, []
    try:
        async with asyncio.timeout(_MEANING_SECONDS):
            [vector] = await embedder.embed([query], ctx.origin.audience)
            for source in chosen:
                try:
                    cosines[source] = await PaperVectors(ctx.resources, source).nearest(vector)
                except RecallDown as error:
                    await ctx.resources.get(Librarian).note_failure(source, error)
                    raise
    except (RecallDown, TimeoutError) as error:
        log.warning("Searching papers by words alone: %s", str(error) or "the rest is slow")
        return cosines, ["This search went by words alone, so try other words and languages too."]
    return cosines, []


def _shown(ctx: ToolContext, reach: Reach, hit: PaperHit) -> str:
    note_source(ctx, reach, real := hit.source.root / hit.paper.path)
    day = datetime.fromtimestamp(hit.paper.saved_at, ctx.asker.person.zone(ctx.settings)).date()
    lines = []
    for passage in hit.passages:
        label = [
            storable(reach.show(real)),
            passage.place,
            f"offset {passage.start}",
            f"saved {day}",
        ]
        text = ctx.resources.redact(passage.text).strip() or "(only its name matches)"
        lines.append(f"{', '.join(filter(None, label))}:\n{text}")
    return "\n\n".join(lines)


def _on_backlogs(ctx: ToolContext, backlogs: Sequence[Backlog]) -> Iterator[str]:
    if unread := sum(len(backlog.unread) for backlog in backlogs):
        yield f"{unread} files are still being read, and were not searched. Say so."
    elif ctx.resources.get(Embedder).ready and any(one.state.waiting for one in backlogs):
        yield "Some files are still being indexed, and were searched by their words alone."
    if any(backlog.files >= sources.MOST_FILES for backlog in backlogs):
        yield f"Only {sources.MOST_FILES} files of a folder are searched."


async def _on_unread(
    ctx: ToolContext, reach: Reach, chosen: list[PaperSource], within: Path | None
) -> list[str]:
    """Name the files that could not be read, by their causes, with the newest first."""
    by_problem: dict[str, list[Path]] = defaultdict(list)
    for source in chosen:
        papers = await asyncio.to_thread(PaperDatabase(source.index_file).unread)
        for paper in sorted(papers, key=lambda paper: -paper.saved_at):
            real = source.root / paper.path
            if real.is_relative_to(within or source.root):
                by_problem[paper.problem.replace(paper.name, "it")].append(real)
    notes = []
    for problem, files in by_problem.items():
        named = [real for real in files[:_MOST_NAMED] if real.exists()]
        for real in named:
            note_source(ctx, reach, real)  # whoever sent a file chose its name
        names = ", ".join(storable(reach.show(real)) for real in named)
        more = f" and {len(files) - _MOST_NAMED} more" if len(files) > _MOST_NAMED else ""
        notes += [f"Unread, since {problem}: {names}{more}"] if named else []
    return notes
