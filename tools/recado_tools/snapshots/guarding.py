"""Taking a snapshot around a call that changes files."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from recado_core import undo
from recado_core.ids import AudienceId
from recado_tools.context import ToolContext
from recado_tools.paths import Reach
from recado_tools.snapshots.scanning import Listing, list_paths
from recado_tools.snapshots.shelf import Shelf
from recado_tools.tool import Colour, Tool

KIND = "files"


def workspace_lease(audience: AudienceId) -> str:
    return f"workspace:{audience}"


def _roots(reach: Reach, arguments: dict[str, Any]) -> list[str]:
    """A tool that takes a `path` changes only that. Any other could change all that is in reach."""
    if not isinstance(path := arguments.get("path"), str):
        return [str(root) for root in (reach.workspace, *reach.extra) if reach.allows(root)]
    real = reach.resolve(path)
    first_new = next((p for p in reversed(real.parents) if not p.exists()), real)
    link = reach.workspace / path
    return [
        str(first_new),
        *([str(link.parent.resolve() / link.name)] if link.is_symlink() else []),
    ]


async def _list(ctx: ToolContext, arguments: dict[str, Any]) -> tuple[Reach, Listing]:
    reach = Reach.of(ctx)
    most = ctx.settings.undo_max_mb * 2**20
    return reach, await asyncio.to_thread(list_paths, reach, _roots(reach, arguments), most)


async def caveats(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> list[str]:
    """What the card must say cannot be undone."""
    outside = tool.outward_if(**arguments) if tool.outward_if else False
    found = []
    if outside or (tool.colour is not Colour.GREEN and not tool.changes_files):
        found.append(ctx.label("no_undo_outside"))
    if tool.changes_files:
        reach, listing = await _list(ctx, arguments)
        if listing.too_large:
            paths = ", ".join(reach.show(Path(path)) for path in listing.too_large[:3])
            found.append(
                ctx.label("no_undo_large", paths=paths + "…" * (len(listing.too_large) > 3))
            )
        if re.search(r"\bgit\b", f"{arguments.get('command')} {arguments.get('path')}"):
            found.append(ctx.label("no_undo_git"))
    return found


@contextlib.asynccontextmanager
async def undoable(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> AsyncIterator[None]:
    """Holds the workspace's lock. The change is listed first, so a crash leaves it undoable."""
    if not tool.changes_files:
        yield
        return
    async with ctx.resources.leases.hold(workspace_lease(ctx.origin.audience), wait=True):
        shelf, whole = Shelf(ctx.settings, ctx.origin.audience), "path" not in arguments
        reach, listing = await _list(ctx, arguments)
        roots: list[Any] = [shelf.portable(root) for root in listing.roots]
        change = undo.Change(kind=KIND, origin=ctx.origin, summary="", before={"roots": roots})
        before = await asyncio.to_thread(shelf.describe, listing.paths.items(), whole=whole)
        await asyncio.to_thread(shelf.save, f"{change.id}-before", before)
        batch = ctx.lease.batch()
        undo.record(batch, change)
        await batch.commit()

        def keep_only_what_changed() -> bool:
            now = list_paths(reach, listing.roots, math.inf)
            if len(now.roots) < len(roots):
                return True  # too many paths to compare now; undo will do so, and warn
            after = shelf.describe(now.paths.items(), whole=whole)
            changed = {p for p in before.keys() | after.keys() if before.get(p) != after.get(p)}
            if changed:
                shelf.save(f"{change.id}-after", {p: after.get(p, "") for p in changed})
                shelf.save(f"{change.id}-before", {p: before[p] for p in changed & before.keys()})
            else:
                shelf.drop(f"{change.id}-before")
            return bool(changed)

        try:
            yield
        finally:
            if not await asyncio.to_thread(keep_only_what_changed):
                batch = ctx.lease.batch()
                undo.remove(batch, change)
                await batch.commit()
