"""Saving what Recado itself has made, such as a report, in a workspace."""

import asyncio
from collections.abc import Callable

from recado_core.identity import file_owners, quota
from recado_core.mailbox.messages import Origin
from recado_core.process.resources import Resources
from recado_core.storage import atomic
from recado_core.storage.declared import WorkspaceFolder
from recado_core.storage.store import Batch
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles


async def save(
    resources: Resources,
    batch: Batch,
    origin: Origin,
    folder: WorkspaceFolder,
    name: str,
    content: Callable[[bytes], bytes],
) -> None:
    """Save a file in a folder of the workspace.

    `content` is given what the file holds now. Raises `OSError` or `ToolError`.
    """
    file = resources.settings.workspace(origin.audience).resolve() / folder.name / name

    def read() -> bytes:
        if file.resolve() != file:
            raise OSError(f"{folder.name}/{name} is a link")
        return textfiles.read_bytes(file) if file.exists() else b""

    async with resources.leases.hold(file_owners.workspace_lease(origin.audience), wait=True):
        new = content(old := await asyncio.to_thread(read))
        await require_room(resources, origin, len(new) - len(old))
        await asyncio.to_thread(atomic.write, file, new)
    file_owners.note(batch, origin.audience, f"{folder.name}/{name}", origin.account)


async def require_room(resources: Resources, origin: Origin, size: int) -> None:
    """Raise `ToolError` if that many bytes more would pass the quota."""
    try:
        if size > 0:
            await quota.require_room(resources.store, resources.settings, origin, size)
    except quota.OverQuota as full:
        raise ToolError(str(full)) from None
