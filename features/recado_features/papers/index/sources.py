"""The folders whose papers are indexed: every workspace, and those that an owner has added."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from recado_core.identity.ids import SYSTEM, AudienceId
from recado_core.settings import Settings

FOLDER = "papers"
MOST_FILES = 50_000  # of one source
_NOT_PAPERS = ("node_modules", "__pycache__")
_ERASED = "erased"


@dataclass(frozen=True)
class PaperSource:
    root: Path
    index_file: Path
    audience: AudienceId  # whose it is, and who pays a hosted embedder. `SYSTEM` if it is followed

    @property
    def name(self) -> str:
        return self.index_file.stem

    def stamps(self, allows: Callable[[Path], bool]) -> dict[str, str]:
        """Give each file's stamp by its path, but for hidden files and links."""
        stamps: dict[str, str] = {}
        folders = [""]
        while folders and len(stamps) < MOST_FILES:
            folder = folders.pop()
            for entry in _entries(self.root / folder):
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    folders += [f"{path}/"] if allows(self.root / path) else []
                elif entry.is_file(follow_symlinks=False):
                    with contextlib.suppress(FileNotFoundError):  # it has just been deleted
                        stamps[path] = _stamp(path, entry.stat(follow_symlinks=False))
        return stamps

    def stamp_now(self, path: str) -> str | None:
        try:
            return _stamp(path, (self.root / path).lstat())
        except OSError:
            return None  # it is gone


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [e for e in entries if not e.name.startswith(".") and e.name not in _NOT_PAPERS]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []  # what cannot be opened is not searched by any tool


def _stamp(path: str, status: os.stat_result) -> str:
    """Make a digest that changes whenever a file does."""
    return _digest(f"{status.st_size} {status.st_mtime_ns} {path}")


def _digest(text: str) -> str:
    return hashlib.blake2b(os.fsencode(text), digest_size=10).hexdigest()


def workspace(settings: Settings, audience: AudienceId) -> PaperSource:
    file = settings.home / FOLDER / f"{audience}.sqlite"
    return PaperSource(settings.workspace(audience).resolve(), file, audience)


def followed_folders(settings: Settings) -> list[PaperSource]:
    """List the folders that owners may use. One inside another is searched as part of that."""
    roots = dict.fromkeys(settings.allowed_directories)
    return [
        PaperSource(root, settings.home / FOLDER / f"folder-{_digest(str(root))}.sqlite", SYSTEM)
        for root in roots
        if roots.keys().isdisjoint(root.parents)
    ]


def every_source(settings: Settings) -> list[PaperSource]:
    """List the sources. One that is gone but still has an index is listed too, as an empty one."""
    followed = followed_folders(settings)
    names = {folder.name for folder in settings.workspace(SYSTEM).parent.glob("*")}
    names |= {file.stem for file in (settings.home / FOLDER).glob("*.sqlite")}
    names -= {source.name for source in followed}
    return [*(workspace(settings, AudienceId(name)) for name in sorted(names)), *followed]


def note_erasure(settings: Settings) -> None:
    if (folder := settings.home / FOLDER).exists():
        (folder / _ERASED).touch()


def last_erasure(settings: Settings) -> float:
    """Give the time at which /forget was last used on this machine."""
    mark = settings.home / FOLDER / _ERASED
    return mark.stat().st_mtime if mark.exists() else 0
