"""Listing what a change could touch."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots.copies import LARGEST_FILE

MOST_PATHS = 100_000  # in one folder


@dataclass
class Listing:
    roots: list[str] = field(default_factory=list)  # those that are listed
    paths: dict[str, os.stat_result] = field(default_factory=dict)
    too_large: list[str] = field(default_factory=list)  # files and whole folders

    @property
    def repositories(self) -> bool:
        return any(path.endswith("/.git") for path in self.paths)


def status_of(path: str) -> os.stat_result | None:
    """Give a path's status.

    None also for a path that now leads through a link, and so is somewhere else.
    """
    parent = str(Path(path).parent)
    try:
        return os.lstat(path) if os.path.realpath(parent) == parent else None
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def list_paths(reach: Reach, roots: Sequence[str], most_bytes: float) -> Listing:
    listing = Listing()
    for root in roots:
        found, large, size = {}, [], 0
        for path, status in _walk(reach, root):
            found[path] = status
            if stat.S_ISREG(status.st_mode) and status.st_size > LARGEST_FILE:
                large.append(path)
            else:
                size += status.st_size
            if size > most_bytes or len(found) > MOST_PATHS:
                listing.too_large.append(root)
                break
        else:
            listing.roots.append(root)
            listing.paths |= found
            listing.too_large += large
    return listing


def _walk(reach: Reach, root: str) -> Iterator[tuple[str, os.stat_result]]:
    """Git's own folders are not entered, so that undo can never touch a history."""
    if ".git" in Path(root).parts or (status := status_of(root)) is None:
        return
    yield root, status
    hidden = set(map(str, reach.hidden))
    folders = [root] if stat.S_ISDIR(status.st_mode) else []
    while folders:
        try:
            entries = list(os.scandir(folders.pop()))
        except (PermissionError, FileNotFoundError):
            continue  # what cannot be listed cannot be changed by a tool either
        for entry in entries:
            if entry.path in hidden:
                continue
            try:
                yield entry.path, entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue  # gone since the listing
            if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                folders.append(entry.path)
