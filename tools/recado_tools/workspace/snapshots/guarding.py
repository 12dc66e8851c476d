"""Taking a snapshot around a call that changes files."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from recado_core.identity.file_owners import workspace_lease
from recado_core.oversight import undo
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, Tool
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots.copies import Copies
from recado_tools.workspace.snapshots.scanning import Listing, list_paths

KIND = "files"
_REMOVES = re.compile(r"\b(rm|rmdir|rmtree|mv|move|rename|unlink|delete|shred|rsync|clean)\b")


def _roots(reach: Reach, arguments: dict[str, Any]) -> list[str]:
    """A tool that takes a `path` changes only that. Any other could change all that is in reach."""
    if not isinstance(path := arguments.get("path"), str):
        return [str(root) for root in (reach.workspace, *reach.extra) if reach.allows(root)]
    roots = [named := reach.resolve(path, follow=False)]
    if named.is_symlink() and reach.allows(real := named.resolve()):
        roots.append(real)
    return [str(next((p for p in reversed(one.parents) if not p.exists()), one)) for one in roots]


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
        removes = _REMOVES.search(str(arguments.get("command", "rm"))) and listing.repositories
        if removes or re.search(r"\bgit\b", f"{arguments.get('command')} {arguments.get('path')}"):
            found.append(ctx.label("no_undo_git"))
    return found


@contextlib.asynccontextmanager
async def undoable(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> AsyncIterator[None]:
    """Holds the workspace's lock. The change is listed first, so a crash leaves it undoable."""
    if not tool.changes_files:
        yield
        return
    async with ctx.resources.leases.hold(workspace_lease(ctx.origin.audience), wait=True):
        copies, whole = Copies(ctx.settings, ctx.origin.audience), "path" not in arguments
        reach, listing = await _list(ctx, arguments)
        roots: list[Any] = [copies.portable(root) for root in listing.roots]
        change = undo.Change(kind=KIND, origin=ctx.origin, summary="", before={"roots": roots})
        before = await asyncio.to_thread(copies.describe, listing.paths.items(), whole=whole)
        await asyncio.to_thread(copies.save, f"{change.id}-before", before)
        batch = ctx.lease.batch()
        undo.record(batch, change)
        await batch.commit()

        def keep_only_what_changed() -> bool:
            now = list_paths(reach, listing.roots, math.inf)
            if len(now.roots) < len(roots):
                return True  # too many paths to compare now; undo will do so, and warn
            after = copies.describe(now.paths.items(), whole=whole)
            changed = {p for p in before.keys() | after.keys() if before.get(p) != after.get(p)}
            if changed:
                copies.save(f"{change.id}-after", {p: after.get(p, "") for p in changed})
                copies.save(f"{change.id}-before", {p: before[p] for p in changed & before.keys()})
            else:
                copies.drop(f"{change.id}-before")
            return bool(changed)

        try:
            yield
        finally:
            if not await asyncio.to_thread(keep_only_what_changed):
                batch = ctx.lease.batch()
                await undo.remove(batch, change)
                await batch.commit()
