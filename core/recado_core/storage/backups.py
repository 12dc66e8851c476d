"""The backups in the home. `recado backup` makes them; this only looks."""

import contextlib
import gzip
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data

DAILY = "daily-"
KEPT = "kept-"  # out of the rotation, because the next one held much less
DAMAGED = "damaged-"  # a store's files, as they were before a repair
SUFFIX = ".tar.gz"
TRIED = "backups:tried"  # set for a while by the worker that makes the daily one


@dataclass(frozen=True)
class Archive:
    path: Path
    at: float
    size: int

    @property
    def is_kept(self) -> bool:
        return self.path.name.startswith(KEPT)

    @property
    def begins_well(self) -> bool:
        return self._reads(to_the_end=False)

    def is_whole(self) -> bool:
        """Read all of it, which checks it against gzip's checksum. That takes long."""
        return self._reads(to_the_end=True)

    def _reads(self, *, to_the_end: bool) -> bool:
        try:
            with gzip.open(self.path) as file:
                has_content = bool(file.read(1))
                while to_the_end and file.read(2**20):
                    continue
        except (OSError, EOFError, zlib.error):
            return False
        return has_content


def listed(settings: Settings) -> list[Archive]:
    """List the backups, newest first, without any file that is plainly not one."""
    return [archive for archive in every_file(settings) if archive.begins_well]


def every_file(settings: Settings) -> list[Archive]:
    """List the files that are named as backups, newest first."""
    found = []
    for prefix in (DAILY, KEPT):
        for path in settings.backups_dir.glob(f"{prefix}*{SUFFIX}"):
            with contextlib.suppress(FileNotFoundError):  # it was rotated out meanwhile
                status = path.stat()
                found.append(Archive(path, status.st_mtime, status.st_size))
    return sorted(found, key=lambda archive: -archive.at)


def new_path(settings: Settings, prefix: str, suffix: str) -> Path:
    settings.backups_dir.mkdir(0o700, exist_ok=True)
    return settings.backups_dir / f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}{suffix}"


def are_rotating(settings: Settings) -> bool:
    """Say whether all backups will be gone in `backup_days`."""
    overdue = time.time() - (settings.backup_days + 1) * 86_400
    return bool(settings.backup_days) and not any(
        one.is_kept or one.at < overdue for one in every_file(settings)
    )


_AS_IT_WAS = Because("A backup is the data as it was. /forget says how long it holds.")
DATA = Data(
    name="backups",
    keys=(TRIED,),
    folders=("backups", f"replaced-*{SUFFIX}"),
    forget=_AS_IT_WAS,
    link=_AS_IT_WAS,
    unlink=_AS_IT_WAS,
    export=Because("They hold everyone's data."),
    retention=Because("Each daily backup removes those older than RECADO_BACKUP_DAYS."),
    backup=Backup.NEVER,
)
