"""A release that is installed beside the one in use, in the clone's `.releases`."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Self

from recado_cli import installer, programs
from recado_cli.updating.clone import CODE_UMASK, Clone
from recado_core import installed
from recado_core.identity.ids import new_id
from recado_core.process import program
from recado_core.storage import atomic


@dataclass(frozen=True)
class Release:
    folder: Path

    @classmethod
    def in_a_new_folder(cls, clone: Clone) -> Self:
        return cls(clone.root / program.RELEASES / new_id())

    @property
    def clone(self) -> Clone:
        return Clone(self.folder.parents[1])

    @property
    def command(self) -> Path:
        return self._environment / "bin" / "recado"

    @property
    def _environment(self) -> Path:
        return self.folder / ".venv"

    async def install(self, commit: str) -> None:
        """Install it with the extras and the features that this copy has. Raises `SetupError`."""
        self.clone.copy_as_it_will_be(commit, self.folder)
        await programs.run_as_child(
            *("make", "-s", "-C", self.folder, "install"),
            f"PYTHON={Path(sys.executable).resolve()}",
            f"EXTRAS={' '.join(installer.installed_extras())}",
            failure="The new release could not be installed",
            umask=CODE_UMASK,
        )
        if features := _other_features():
            await programs.run_as_child(
                *(self._environment / "bin" / "uv", "pip", "install", "-p", self._environment),
                *features,
                failure="A feature that you added could not be installed with the new release",
                umask=CODE_UMASK,
            )

    @contextlib.contextmanager
    def taking_over(self) -> Iterator[None]:
        """Make the clone's `.venv` this release's. If the block fails, the old one is put back."""
        link, old = self.clone.root / ".venv", self.folder / "replaced"
        new = self.folder / "link"
        new.symlink_to(self._environment.relative_to(self.clone.root))
        link.rename(old)
        new.rename(link)
        try:
            yield
        except BaseException:
            link.unlink()
            old.rename(link)
            raise

    def move_the_clone(self) -> None:
        """Bring the clone's files to this release, and run those, as after `make install`."""
        self.clone.move_to(Clone(self.folder).head())
        for paths in self._environment.glob("lib/*/site-packages/*recado.pth"):
            own, clones = os.fsencode(self.folder), os.fsencode(self.clone.root)
            atomic.write(paths, paths.read_bytes().replace(own, clones))
        for stamp in sorted(self._environment.glob("installed*")):  # or make would install again
            stamp.touch()


def _other_features() -> list[str]:
    """Name each package that adds a feature, as pip's arguments."""
    points = metadata.entry_points(group=installed.ENTRY_POINTS)
    packages = {point.dist.name: point.dist for point in points if point.dist}
    return [
        installer.source_of(package) or f"{name}=={package.version}"
        for name, package in packages.items()
        if name != "recado"
    ]


def remove_the_unused(clone: Clone) -> None:
    """Remove every release but the one that `.venv` stands for."""
    in_use = (clone.root / ".venv").resolve().parent
    for folder in (clone.root / program.RELEASES).glob("*"):
        unused = folder / "replaced" if folder == in_use else folder
        if unused.is_symlink():
            unused.unlink()
        elif unused.exists():
            shutil.rmtree(unused)
