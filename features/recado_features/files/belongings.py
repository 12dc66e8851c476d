"""The files that are the asker's to change, and changing them so that it can be undone."""

import asyncio
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from recado_core.errors import Problem
from recado_core.identity import file_owners
from recado_core.identity.ids import AudienceId
from recado_core.storage.collection import Scope
from recado_core.storage.lease import Lease
from recado_core.storage.records import storable
from recado_tools.workspace import foreign_files, moving
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots import guarding

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Belonging:
    path: str  # in the workspace
    size: int
    changed_at: float
    household: AudienceId | None = None  # whose workspace it is in, if it is shared

    @property
    def name(self) -> str:
        return storable(Path(self.path).name)

    @property
    def code(self) -> str:
        """Short enough to type, and the same for as long as the file keeps its name."""
        return hashlib.sha256(os.fsencode((self.household or "") + self.path)).hexdigest()[:8]


class BadName(Problem):
    """A file cannot be given that name."""


async def of(scope: Scope) -> list[Belonging]:
    """List the asker's files, newest first."""
    workspace = scope.resources.settings.workspace(scope.origin.audience)
    bringers = await file_owners.bringers(scope.batch.store, scope.origin.audience)

    def look() -> list[Belonging]:
        theirs = (
            path
            for path in moving.listing(workspace)
            if file_owners.may_change(scope.asker, scope.origin, bringers.get(path))
        )
        statuses = ((path, (workspace / path).lstat()) for path in theirs)
        return [Belonging(path, status.st_size, status.st_mtime) for path, status in statuses]

    return sorted(await asyncio.to_thread(look), key=lambda file: (-file.changed_at, file.path))


async def of_the_household(scope: Scope) -> list[Belonging]:
    if scope.asker.home is None:
        return []
    household = scope.asker.home.audience
    workspace = scope.resources.settings.workspace(household)

    def look() -> list[Belonging]:
        statuses = ((path, (workspace / path).lstat()) for path in moving.listing(workspace))
        return [Belonging(path, one.st_size, one.st_mtime, household) for path, one in statuses]

    return await asyncio.to_thread(look)


async def within_reach(scope: Scope) -> list[Belonging]:
    """List the asker's files and their household's, newest first."""
    every = await of(scope) + await of_the_household(scope)
    return sorted(every, key=lambda file: (-file.changed_at, file.path))


async def rename(scope: Scope, lease: Lease, file: Belonging, given: str) -> str:
    """Give a file another name in its folder, and return that. Raises `BadName`."""
    reach = Reach.of_audience(scope.resources.settings, scope.origin, scope.asker)
    old, name = reach.workspace / file.path, " ".join(given.split())
    if (
        not 0 < len(name) <= _LONGEST_NAME
        or name.startswith(".")
        or "/" in name
        or not name.isprintable()
    ):
        raise BadName.of("files_bad_name")
    if not re.search(r"\.[A-Za-z]\w{0,4}$", name):  # "Lease 2026" is still a PDF
        name += old.suffix
    new, audience = old.with_name(name), scope.origin.audience
    async with guarding.snapshot(scope, lease, [file.path, reach.show(new)]):
        if os.path.lexists(new):
            raise BadName.of("files_name_taken")
        # First, so that a crash leaves no file without its mark or its owner.
        batch = lease.batch()
        await foreign_files.follow(batch, audience, reach, old, new)
        if bringer := (await file_owners.bringers(batch.store, audience)).get(file.path):
            file_owners.note(batch, audience, reach.show(new), bringer)
        await batch.commit()
        old.rename(new)
    return name


async def can_come_back(scope: Scope, file: Belonging) -> bool:
    return not (await guarding.listing_of(scope, [file.path]))[1].too_large


async def delete(scope: Scope, lease: Lease, file: Belonging) -> None:
    workspace = scope.resources.settings.workspace(scope.origin.audience)
    async with guarding.snapshot(scope, lease, [file.path]):
        (workspace / file.path).unlink(missing_ok=True)
