"""Putting files back as they were."""

import contextlib
import errno
import math
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from recado_core.oversight.undo import Change
from recado_core.storage import atomic
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots.copies import REPOSITORY, Copies, Tree
from recado_tools.workspace.snapshots.scanning import list_paths, status_of


@dataclass
class Restoration:
    wanted: Tree = field(default_factory=dict)  # "" for a path that must not exist
    edited_since: Tree = field(default_factory=dict)  # as they are now
    impossible: list[str] = field(default_factory=list)


def plan(copies: Copies, reach: Reach, changes: Sequence[Change]) -> Restoration:
    """Work out what undoing some changes would do. `changes` come newest first."""
    wanted: Tree = {}
    left_as: Tree = {}
    for change in changes:
        before, after = copies.load(f"{change.id}-before"), copies.load(f"{change.id}-after")
        if before is None:
            continue  # it changed nothing, and a crash kept it on the list
        if after is None:  # interrupted, so its changes cannot be told from later ones
            roots = [copies.located(root) for root in cast(list[str], change.before["roots"])]
            now = list_paths(reach, roots, math.inf)
            after = dict.fromkeys(before.keys() | now.paths.keys(), "unknown")
        wanted |= {path: before.get(path, "") for path in after}
        left_as = after | left_as
    statuses = {path: status_of(path) for path in wanted}
    current = copies.describe((path, status) for path, status in statuses.items() if status)
    found = Restoration()
    for path, state in sorted(wanted.items()):
        if (present := current.get(path, "")) == state:
            continue
        if (
            state.startswith("?")
            or present == REPOSITORY
            or not reach.may_write(Path(path), follow=False)
        ):
            found.impossible.append(path)
            continue
        found.wanted[path] = state
        if present != left_as[path]:
            found.edited_since[path] = present
    return found


def restore(copies: Copies, wanted: Tree) -> None:
    """Safe to repeat. No link is followed, and a folder that holds other files stays."""
    modes = _open_folders(wanted)
    for name in sorted(wanted, reverse=True):
        if (status := status_of(name)) is None:
            continue
        if not stat.S_ISDIR(status.st_mode):
            if not (stat.S_ISREG(status.st_mode) and wanted[name].startswith("f")):
                Path(name).unlink()
        elif not wanted[name].startswith("d"):
            modes.pop(name, None)
            try:
                Path(name).rmdir()
            except OSError as error:
                if wanted[name] or error.errno != errno.ENOTEMPTY:
                    raise
    for name, state in sorted(wanted.items()):
        path, (kind, _, rest) = Path(name), state.partition(" ")
        if kind and path.parent.resolve() != path.parent:
            raise OSError(errno.ELOOP, f"the folder of {path.name} is now a link")
        if kind == "d":
            path.mkdir(parents=True, exist_ok=True)
            modes[name] = int(rest, 8)
        elif kind == "l":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(rest)
        elif kind == "f":
            mode, digest = rest.split()
            atomic.write(path, copies.content(digest))
            path.chmod(int(mode, 8))
    for name in sorted(modes, reverse=True):
        with contextlib.suppress(FileNotFoundError):  # it was one of the folders to remove
            Path(name).chmod(modes[name])


def _open_folders(wanted: Tree) -> dict[str, int]:
    """Make read-only folders writable for now. Returns their modes."""
    modes = {}
    for name in sorted({str(Path(path).parent) for path in wanted}):
        status = status_of(name)
        if status and stat.S_ISDIR(status.st_mode) and status.st_mode & 0o700 != 0o700:
            modes[name] = stat.S_IMODE(status.st_mode)
            Path(name).chmod(modes[name] | 0o700)
    return modes
