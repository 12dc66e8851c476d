"""The git clone that Recado runs from."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from recado_cli import programs
from recado_core.errors import SetupError

_RELEASE_TAG = re.compile(r"v?\d+(\.\d+)+")
CODE_UMASK = 0o022  # our own keeps data private, but another user may run this code


@dataclass(frozen=True)
class Clone:
    root: Path

    def newest_release(self) -> str | None:
        """Fetch, and give the commit to move to, if there is one.

        That is the highest version's tag. In a repository with none, it is the branch's tip.
        """
        self._git("fetch", "--quiet", "--tags", failure="The releases could not be fetched")
        tags = self._git("tag", "--list", "--sort=-version:refname").split()
        name = next(filter(_RELEASE_TAG.fullmatch, tags), None) or self._upstream()
        commit = self._git("rev-parse", "--verify", f"{name}^{{commit}}")
        if not self._git("rev-list", "-1", f"HEAD..{commit}"):
            return None
        if self._git("rev-list", "-1", f"{commit}..HEAD"):
            raise SetupError(
                f"This clone has commits of its own. Merge {name} yourself, then run `make install`."
            )
        return commit

    def head(self) -> str:
        return self._git("rev-parse", "HEAD")

    def _upstream(self) -> str:
        branch = self._git("branch", "--show-current")
        followed = self._git("for-each-ref", "--format=%(upstream:short)", f"refs/heads/{branch}")
        return followed if branch and followed else "origin/HEAD"

    def require_room_for(self, commit: str) -> None:
        """Raise `SetupError` if moving to a commit would overwrite a file that someone changed."""
        self._git("status", "--short")  # it refreshes the index, by which the next command judges
        failure = "The new release changes a file that you have changed"
        self._git("read-tree", "--dry-run", "-m", "-u", "HEAD", commit, failure=failure)

    def read(self, commit: str, name: str) -> str:
        """Give a file as a commit has it, or "" if it has none."""
        return self._git("ls-tree", commit, name) and self._git("show", f"{commit}:{name}")

    def copy_as_it_will_be(self, commit: str, folder: Path) -> None:
        """Check a commit out in another folder, with the changes and features made here."""
        self._git("clone", "--quiet", "--no-checkout", ".", str(folder))
        Clone(folder)._git("checkout", "--quiet", "--detach", commit)
        changed = self._git("diff", "--name-only", "--no-renames", "-z", "HEAD").split("\0")
        added = self._git("ls-files", "--others", "--exclude-standard", "-z", "features")
        for name in filter(None, [*changed, *added.split("\0")]):
            if (self.root / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.root / name, folder / name)
            else:
                (folder / name).unlink(missing_ok=True)

    def move_to(self, commit: str) -> None:
        self._git("merge", "--quiet", "--ff-only", commit, failure="The clone could not be moved")

    def _git(self, *arguments: str, failure: str = "git failed") -> str:
        return programs.run("git", "-C", self.root, *arguments, failure=failure, umask=CODE_UMASK)
