"""Files that Recado keeps for one audience for a while, so as not to make or fetch them again."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from recado_core.identity.ids import AudienceId
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data, Every, Forgetting, Moving


@dataclass(frozen=True, kw_only=True)
class Cache:
    name: str  # of its folder
    seconds: float  # since a file was written
    most_bytes: int  # for one audience. The oldest files go first
    wording: Callable[[Path], str] | None = None  # what /forget matches. Without it, all go
    backup: Backup = Backup.NEVER

    def folder(self, settings: Settings, audience: AudienceId) -> Path:
        return settings.files_dir / self.name / audience

    def trim(self, folder: Path) -> None:
        found = []
        for file in folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):  # another worker trims too
                found.append((file.stat(), file))
        size = 0
        for status, file in sorted(found, key=lambda pair: -pair[0].st_mtime):
            over = size > self.most_bytes
            size += status.st_size
            if over or status.st_mtime < time.time() - self.seconds:
                file.unlink(missing_ok=True)

    @property
    def declared(self) -> Data:
        return Data(
            name=self.name,
            folders=(f"files/{self.name}",),
            forget=self._forget,
            link=self._drop,
            unlink=self._drop,
            export=Because("They are copies, of the person's files or of public pages."),
            retention=Every(3600, lambda own: asyncio.to_thread(self._trim_all, own.settings)),
            backup=self.backup,
        )

    def _trim_all(self, settings: Settings) -> None:
        for folder in (settings.files_dir / self.name).glob("*"):
            self.trim(folder)

    async def _forget(self, event: Forgetting) -> None:
        if event.is_guest:
            return  # none of it is theirs alone
        for file in self.folder(event.settings, event.audience).glob("[!.]*"):
            with contextlib.suppress(FileNotFoundError):  # it was trimmed meanwhile
                if event.everything or not self.wording or event.matches(self.wording(file)):
                    event.batch.afterwards.append(partial(file.unlink, missing_ok=True))

    async def _drop(self, move: Moving) -> None:
        for file in self.folder(move.settings, move.source).glob("*"):
            move.batch.afterwards.append(partial(file.unlink, missing_ok=True))
