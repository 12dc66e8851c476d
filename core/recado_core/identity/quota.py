"""How much room an audience's files may take."""

import asyncio
import contextlib
import os
from pathlib import Path

from recado_core.errors import Problem
from recado_core.identity import file_owners
from recado_core.identity.access import asker_of
from recado_core.mailbox.messages import Origin
from recado_core.settings import Settings
from recado_core.storage.store import Store

_MB = 2**20


class OverQuota(Problem):
    """A file for which its audience has no room."""


def sizes(workspace: Path) -> dict[str, int]:
    """Give each file's size, by its path in the workspace."""
    found = {}
    for folder, _, names in os.walk(workspace):
        for path in (Path(folder, name) for name in names):
            with contextlib.suppress(FileNotFoundError):  # it was deleted meanwhile
                found[str(path.relative_to(workspace))] = path.lstat().st_size
    return found


async def require_room(store: Store, settings: Settings, origin: Origin, size: int) -> None:
    """Raise `OverQuota` unless the asker may add that many bytes."""
    kept = await asyncio.to_thread(sizes, settings.workspace(origin.audience))
    if sum(kept.values()) + size > settings.files_quota_mb * _MB:
        raise OverQuota.of("quota_full", megabytes=settings.files_quota_mb)
    asker = await asker_of(store, settings, origin)
    if asker and asker.confined_to is not None:
        bringers = await file_owners.bringers(store, origin.audience)
        theirs = sum(kept[path] for path in kept if bringers.get(path) in asker.confined_to)
        if theirs + size > settings.guest_quota_mb * _MB:
            raise OverQuota.of("quota_guest", megabytes=settings.guest_quota_mb)
