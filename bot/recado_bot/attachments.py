"""Fetching the files that people send into their workspace."""

import asyncio
import filecmp
import logging
import os
from functools import partial
from pathlib import Path

from recado_bot.adapters.base import Adapter, PlatformError, Refused, TooBig
from recado_core.identity import file_owners, quota
from recado_core.identity.file_owners import workspace_lease
from recado_core.identity.quota import OverQuota
from recado_core.mailbox import downloads, outbox
from recado_core.mailbox.downloads import Fetched, WantedDownload
from recado_core.settings import Settings
from recado_core.storage import disk
from recado_core.storage.lease import Lease, Leases
from recado_core.storage.store import patiently
from recado_core.text.catalogue import label, text

log = logging.getLogger(__name__)

_AT_ONCE = 4
_TRIES = 4


class Fetcher:
    def __init__(self, adapter: Adapter, lease: Lease, leases: Leases, settings: Settings) -> None:
        self._leases = leases
        self._adapter = adapter
        self._lease = lease
        self._settings = settings
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self.wake = asyncio.Event()

    async def run(self) -> None:
        started: set[str] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                self.wake.clear()
                waiting = await patiently(
                    partial(downloads.wanted, self._lease.store, self._adapter.platform)
                )
                for wanted in waiting:
                    if wanted.attachment.id not in started:
                        group.create_task(self._fetch(wanted))
                started = {wanted.attachment.id for wanted in waiting}
                await self.wake.wait()

    async def _fetch(self, wanted: WantedDownload) -> None:
        attachment, batch = wanted.attachment, self._lease.batch()
        try:
            result = Fetched(path=await self._download(wanted))
        except OverQuota as full:
            result, language = Fetched(problem=str(full)), wanted.origin.language
            not_kept = text("quota_not_kept", language, name=attachment.name)
            outbox.reply(batch, wanted.origin, f"{not_kept} {full.explain(language)}")
        except (PlatformError, OSError) as error:
            key = "file_too_big" if isinstance(error, TooBig) else "file_not_fetched"
            values = {
                "name": attachment.name,
                "reason": error,
                "megabytes": self._adapter.limits.download_bytes // 2**20,
            }
            result = Fetched(problem=label(key, "en", **values))
            outbox.reply(batch, wanted.origin, text(key, wanted.origin.language, **values))
        downloads.finish(batch, wanted, result)
        await patiently(batch.commit)

    async def _download(self, wanted: WantedDownload) -> str:
        attachment = wanted.attachment
        if (attachment.size or 0) > self._adapter.limits.download_bytes:
            raise TooBig
        await disk.wait_for_room(self._settings)
        draft = self._settings.files_dir / "partial" / attachment.id
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            for attempt in range(1, _TRIES + 1):
                try:
                    async with self._slots:
                        await self._adapter.download(attachment, draft)
                    break
                except PlatformError as error:
                    if isinstance(error, Refused) or attempt == _TRIES:
                        raise
                    log.warning("Will try a download again: %s", error)
                    await asyncio.sleep(getattr(error, "seconds", 2 * attempt))
            async with self._leases.hold(workspace_lease(wanted.origin.audience), wait=True):
                return await self._keep(wanted, draft)
        finally:
            draft.unlink(missing_ok=True)

    async def _keep(self, wanted: WantedDownload, draft: Path) -> str:
        """The workspace's lease is held, so that files that come together are all counted."""
        store, origin, file = self._lease.store, wanted.origin, wanted.attachment
        await patiently(
            partial(quota.require_room, store, self._settings, origin, draft.stat().st_size)
        )
        workspace = self._settings.workspace(origin.audience)
        path, is_new = await asyncio.to_thread(_move_in, draft, workspace, file.name, file.quoted)
        if is_new:
            file_owners.note(batch := self._lease.batch(), origin.audience, path, origin.account)
            await patiently(batch.commit)
        return path


def _move_in(draft: Path, workspace: Path, name: str, again: bool) -> tuple[str, bool]:
    """Give the file a safe name in `received/`. One that comes `again` keeps the name it has."""
    folder = workspace / downloads.RECEIVED.name
    folder.mkdir(parents=True, exist_ok=True)
    if folder.is_symlink():
        raise Refused("the folder received/ is a link")
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    safe = Path(downloads.safe_name(name))
    target, copy = folder / safe, 1
    while True:
        try:
            target.touch(exist_ok=False)
            break
        except FileExistsError:
            if again and not target.is_symlink() and filecmp.cmp(draft, target, shallow=False):
                return str(target.relative_to(workspace)), False
            copy += 1
            target = folder / f"{safe.stem}-{copy}{safe.suffix}"
    draft.replace(target)
    return str(target.relative_to(workspace)), True
