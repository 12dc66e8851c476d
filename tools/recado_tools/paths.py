"""Confinement: which paths a call may touch."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

from recado_tools.context import ToolContext
from recado_tools.tool import ToolError


@dataclass(frozen=True)
class Reach:
    workspace: Path
    extra: tuple[Path, ...]
    hidden: tuple[Path, ...]  # Recado's own, even inside an extra folder

    @classmethod
    def of(cls, ctx: ToolContext) -> "Reach":
        settings = ctx.settings
        ctx.workspace.mkdir(parents=True, exist_ok=True)
        own = (settings.home, settings.files_dir, settings.run_dir, *settings.env_files)
        return cls(
            workspace=ctx.workspace.resolve(),
            extra=tuple(settings.allowed_directories) if ctx.owner_in_private else (),
            hidden=tuple(dict.fromkeys(path.resolve() for path in own)),
        )

    def allows(self, real: Path) -> bool:
        """`real` has no symlinks left in it."""
        if real.is_relative_to(self.workspace):
            return True
        inside = any(real.is_relative_to(folder) for folder in self.extra)
        return inside and not self._is_hidden(real)

    def resolve(self, given: str) -> Path:
        if "\0" in given:
            raise ToolError("a path cannot hold a NUL character.")
        # os.path, because Path.expanduser raises on a name such as ~draft.txt.
        real = Path(os.path.realpath(self.workspace / os.path.expanduser(given)))  # noqa: PTH111
        if not self.allows(real):
            places = ", ".join(["the workspace (use a relative path)", *map(str, self.extra)])
            raise ToolError(f"{given} is out of reach. You can use: {places}.")
        return real

    def show(self, real: Path) -> str:
        inside = real.is_relative_to(self.workspace)
        return str(real.relative_to(self.workspace) if inside else real)

    @functools.cached_property
    def _hidden_identities(self) -> set[tuple[int, int]]:
        return {identity for path in self.hidden if (identity := _identity(path))}

    def _is_hidden(self, real: Path) -> bool:
        # By inode as well as by name: hard links and case-insensitive disks give other names.
        return any(
            path in self.hidden or _identity(path) in self._hidden_identities
            for path in (real, *real.parents)
        )


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # what cannot be looked at has no other name to compare
    return status.st_dev, status.st_ino
