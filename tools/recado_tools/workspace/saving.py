"""Saving what Recado itself has made, such as a report, in a workspace."""

import asyncio
from collections.abc import Callable

from recado_core.identity import file_owners
from recado_core.mailbox.messages import Origin
from recado_core.process.resources import Resources
from recado_core.storage.declared import WorkspaceFolder
from recado_core.storage.store import Batch
from recado_tools.workspace import textfiles


async def save(
    resources: Resources,
    batch: Batch,
    origin: Origin,
    folder: WorkspaceFolder,
    name: str,
    content: Callable[[bytes], bytes],
) -> None:
    """`content` is given what the file holds now. Raises `OSError` or `ToolError`."""
    file = resources.settings.workspace(origin.audience).resolve() / folder.name / name

    def write() -> None:
        if file.resolve() != file:
            raise OSError(f"{folder.name}/{name} is a link")
        textfiles.write_bytes(file, content(textfiles.read_bytes(file) if file.exists() else b""))

    async with resources.leases.hold(file_owners.workspace_lease(origin.audience), wait=True):
        await asyncio.to_thread(write)
    file_owners.note(batch, origin.audience, f"{folder.name}/{name}", origin.account)
