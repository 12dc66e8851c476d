"""Taking a snapshot around a call that changes files."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

from recado_core.identity.file_owners import workspace_lease
from recado_core.oversight import undo
from recado_core.storage.collection import Scope
from recado_core.storage.lease import Lease
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, Tool
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots.copies import Copies
from recado_tools.workspace.snapshots.scanning import Listing, list_paths

KIND = "files"
_REMOVES = re.compile(r"\b(rm|rmdir|rmtree|mv|move|rename|unlink|delete|shred|rsync|clean)\b")


def _roots(reach: Reach, paths: Sequence[str] | None) -> list[str]:
    """List what a call could change. With no paths, a call could change all that is in reach."""
    if paths is None:
        return [str(root) for root in (reach.workspace, *reach.extra) if reach.allows(root)]
    roots = [reach.resolve(path, follow=False) for path in paths]
    roots += [real for one in roots if one.is_symlink() and reach.allows(real := one.resolve())]
    return [str(next((p for p in reversed(one.parents) if not p.exists()), one)) for one in roots]


def _paths_in(arguments: dict[str, Any]) -> list[str] | None:
    return [path] if isinstance(path := arguments.get("path"), str) else None


async def listing_of(scope: Scope, paths: Sequence[str] | None) -> tuple[Reach, Listing]:
    settings = scope.resources.settings
    reach = Reach.of_audience(settings, scope.origin, scope.asker)
    most = settings.undo_max_mb * 2**20
    return reach, await asyncio.to_thread(list_paths, reach, _roots(reach, paths), most)


async def is_too_large(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> bool:
    """Say whether a call could change something of which no copy can be kept."""
    return tool.changes_files and bool((await listing_of(ctx, _paths_in(arguments)))[1].too_large)


async def caveats(ctx: ToolContext, tool: Tool, arguments: dict[str, Any]) -> list[str]:
    """What the card must say cannot be undone."""
    outside = tool.traffic.outward_if(**arguments) if tool.traffic.outward_if else False
    found = []
    if outside or (tool.colour is not Colour.GREEN and not tool.changes_files):
        found.append(ctx.label("no_undo_outside"))
    if tool.changes_files:
        reach, listing = await listing_of(ctx, _paths_in(arguments))
        if listing.too_large:
            paths = ", ".join(reach.show(Path(path)) for path in listing.too_large[:3])
            found.append(
                ctx.label("no_undo_large", paths=paths + "…" * (len(listing.too_large) > 3))
            )
        removes = _REMOVES.search(str(arguments.get("command", "rm"))) and listing.repositories
        if removes or re.search(r"\bgit\b", f"{arguments.get('command')} {arguments.get('path')}"):
            found.append(ctx.label("no_undo_git"))
    return found


def undoable(
    ctx: ToolContext, tool: Tool, arguments: dict[str, Any]
) -> contextlib.AbstractAsyncContextManager[None]:
    if not tool.changes_files:
        return contextlib.nullcontext()
    return snapshot(ctx, ctx.lease, _paths_in(arguments))


@contextlib.asynccontextmanager
async def snapshot(scope: Scope, lease: Lease, paths: Sequence[str] | None) -> AsyncIterator[None]:
    """Hold the workspace's lock, and make what the block does to these paths undoable.

    The change is listed first, so a crash leaves it undoable too.
    """
    resources, origin, whole = scope.resources, scope.origin, paths is None
    async with resources.leases.hold(workspace_lease(origin.audience), wait=True):
        copies = Copies(resources.settings, origin.audience)
        reach, listing = await listing_of(scope, paths)
        roots: list[Any] = [copies.portable(root) for root in listing.roots]
        change = undo.Change(kind=KIND, origin=origin, summary="", before={"roots": roots})
        before = await asyncio.to_thread(copies.describe, listing.paths.items(), whole=whole)
        await asyncio.to_thread(copies.save, f"{change.id}-before", before)
        batch = lease.batch()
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
                batch = lease.batch()
                await undo.remove(batch, [change])
                await batch.commit()
