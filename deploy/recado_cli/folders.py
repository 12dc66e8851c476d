"""Removing a copy of the data."""

from pathlib import Path


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        return path.unlink(missing_ok=True)
    path.chmod(0o700)  # a workspace may hold read-only folders
    for entry in path.iterdir():
        remove(entry)
    path.rmdir()
