"""The household's files. One that is shared is a copy, so its sharer keeps their own."""

import asyncio
from pathlib import Path

from recado_core.identity import file_owners, quota
from recado_core.identity.ids import AudienceId
from recado_core.mailbox.downloads import RECEIVED
from recado_core.oversight import audit, undo
from recado_core.storage import atomic
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import label
from recado_features.files import UNSHARE, SharedFile
from recado_tools.workspace import moving, textfiles


async def share(scope: Scope, household: AudienceId, real: Path, *, is_foreign: bool) -> str:
    """Copy a file to the household, and give its path there. Raises `OverQuota`."""
    resources, content = scope.resources, await asyncio.to_thread(textfiles.read_bytes, real)
    workspace = resources.settings.workspace(household)
    # Its folder is its mark: all in this one is read as a third party's text.
    folder = workspace / RECEIVED.name if is_foreign else workspace
    there = scope.origin.but(audience=household)
    async with resources.leases.hold(file_owners.workspace_lease(household), wait=True):
        await quota.require_room(resources.store, resources.settings, there, len(content))
        file = await asyncio.to_thread(_place, folder / real.name, content)
    path = str(file.relative_to(workspace))
    if path not in await file_owners.bringers(resources.store, household):
        file_owners.note(scope.batch, household, path, scope.origin.account)
        summary = label("undo_file_shared", scope.origin.language, name=file.name)
        undo.remember(
            scope.batch, scope.origin, UNSHARE, SharedFile(household=household, path=path), summary
        )
    audit.note(scope.batch, scope.origin, "door", "file shared", path)
    return path


def _place(wanted: Path, content: bytes) -> Path:
    """Write under a name that is free, or find the same file there already."""
    file, number = wanted, 1
    while file.exists() and file.read_bytes() != content:
        number += 1
        file = wanted.with_stem(f"{wanted.stem} ({number})")
    atomic.write(file, content)
    return file


async def take_out(scope: Scope, household: AudienceId, path: str) -> None:
    """Move a file from the household to where the request came from, so that it is never lost."""
    resources, audience = scope.resources, scope.origin.audience
    source, target = resources.settings.workspace(household), resources.settings.workspace(audience)
    async with resources.leases.hold(file_owners.workspace_lease(audience), wait=True):
        if (source / path).is_file() and not await asyncio.to_thread(
            _has_it, target, source / path
        ):
            copies = await asyncio.to_thread(moving.copy_over, [path], source, target)
            file_owners.note(scope.batch, audience, copies[path], scope.origin.account)
    file_owners.drop(scope.batch, household, path)
    audit.note(scope.batch, scope.origin, "door", "file no longer shared", path)
    scope.batch.afterwards.append(lambda: (source / path).unlink(missing_ok=True))


def _has_it(workspace: Path, file: Path) -> bool:
    namesakes = (
        workspace / one for one in moving.listing(workspace) if Path(one).name == file.name
    )
    return any(not one.is_symlink() and one.read_bytes() == file.read_bytes() for one in namesakes)
