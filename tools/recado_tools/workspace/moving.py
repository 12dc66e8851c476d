"""Files go from one workspace to another in two steps, so that a crash between them loses none."""

import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from filecmp import cmp
from pathlib import Path


def listing(workspace: Path) -> Iterator[str]:
    """Files and symbolic links. A link is never followed."""
    for folder, folders, files in os.walk(workspace):
        for path in (Path(folder, name) for name in (*folders, *files)):
            if path.is_symlink() or path.is_file():
                yield str(path.relative_to(workspace))


def copy_over(paths: Iterable[str], source: Path, target: Path) -> dict[str, str]:
    """Copy files to another workspace.

    Returns where each went. Nothing is overwritten, and repeating it copies nothing twice.
    """
    target.mkdir(parents=True, exist_ok=True)
    return {path: str(_copy(source, Path(path), target).relative_to(target)) for path in paths}


def remove(paths: Iterable[str], workspace: Path) -> None:
    for path in paths:
        (workspace / path).unlink(missing_ok=True)


def _copy(source: Path, path: Path, folder: Path) -> Path:
    for name in path.parent.parts:
        folder = next(p for p in _names(folder / name) if _is_free(p) or _is_folder(p))
        folder.mkdir(exist_ok=True)
    original = source / path
    copy = next(p for p in _names(folder / path.name) if _is_free(p) or _same(original, p))
    if not _is_free(copy):
        return copy
    if original.is_symlink():
        copy.symlink_to(original.readlink())
    else:
        try:
            copy.hardlink_to(original)
        except OSError:  # some shared file systems have no hard links
            shutil.copy2(original, copy)
    return copy


def _names(wanted: Path) -> Iterator[Path]:
    yield wanted
    for number in itertools.count(2):
        yield wanted.with_stem(f"{wanted.stem}-{number}")


def _is_free(path: Path) -> bool:
    return not os.path.lexists(path)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _same(original: Path, other: Path) -> bool:
    """A copy that an interrupted move left. Two people's equal files stay two files."""
    if original.is_symlink() or other.is_symlink():
        both = original.is_symlink() and other.is_symlink()
        return both and original.readlink() == other.readlink()
    as_old = other.is_file() and original.stat().st_mtime_ns == other.stat().st_mtime_ns
    return as_old and cmp(original, other, shallow=False)
