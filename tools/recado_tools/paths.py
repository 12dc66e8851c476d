"""Confinement: which paths a call may touch."""

import functools
import importlib.util
import itertools
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from recado_core.access import Asker
from recado_core.messages import Origin
from recado_core.settings import Settings
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError

# Other assistants' memory, and credentials. No tool writes to a folder with one of these names,
# and those in the user's home cannot be read either.
PROTECTED_NAMES = frozenset(
    {
        *(".claude", ".claude.json", ".codex", ".gemini", ".openclaw", ".hermes", ".nanobot"),
        *(".cursor", ".agents", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc"),
        *(".git-credentials", ".password-store"),
    }
)
_PROTECTED_IN_HOME = (".config/gh", ".config/gcloud", ".config/opencode", ".local/share/opencode")
_FOREIGN_FOLDERS = ("received", "research", "digests")  # in a workspace
_MOST_FOLDERS_SEARCHED = 20_000


@functools.cache
def own_code() -> tuple[Path, ...]:
    """Whoever can write here decides what Recado does at its next start."""
    layers = ("core", "memory", "tools", "workers", "bot", "console", "cli")
    specs = (importlib.util.find_spec(f"recado_{layer}") for layer in layers)
    packages = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    return tuple(path.resolve() for path in (Path(sys.prefix), *packages))


@dataclass(frozen=True)
class Reach:
    workspace: Path
    extra: tuple[Path, ...]
    hidden: tuple[Path, ...]  # even inside an extra folder

    @classmethod
    def of(cls, ctx: ToolContext) -> "Reach":
        return cls.of_audience(ctx.settings, ctx.origin, ctx.asker)

    @classmethod
    def of_audience(cls, settings: Settings, origin: Origin, asker: Asker) -> "Reach":
        workspace = settings.workspace(origin.audience)
        workspace.mkdir(parents=True, exist_ok=True)
        extra = settings.allowed_directories if asker.is_owner and origin.chat.private else []
        hidden = [settings.home, settings.files_dir, settings.run_dir, *settings.env_files]
        if extra:
            others = (
                Path.home() / name for name in (*sorted(PROTECTED_NAMES), *_PROTECTED_IN_HOME)
            )
            hidden += filter(
                Path.exists,
                (settings.cache_dir, settings.mcp_file, *settings.skills_directories, *others),
            )
        return cls(
            workspace.resolve(), tuple(extra), tuple(dict.fromkeys(p.resolve() for p in hidden))
        )

    def may_write(self, real: Path, *, follow: bool = True) -> bool:
        """Without `follow`, a link is judged by where it is, not by where it points."""
        if real.is_relative_to(self.workspace):
            return True
        named = PROTECTED_NAMES.intersection(part.lower() for part in real.parts)
        reachable = self.allows(real if follow or not real.is_symlink() else real.parent)
        return reachable and not named and not any(real.is_relative_to(c) for c in own_code())

    def read_only(self) -> list[Path]:
        """What exists in the extra folders, and `may_write` refuses."""
        found = list(own_code())
        for root in self.extra:
            found += [root] if not self.may_write(root) else []
            for folder, folders, files in itertools.islice(os.walk(root), _MOST_FOLDERS_SEARCHED):
                found += [
                    Path(folder, n) for n in (*folders, *files) if n.lower() in PROTECTED_NAMES
                ]
                folders[:] = [
                    n for n in folders if n not in (".git", "node_modules", *PROTECTED_NAMES)
                ]
        return sorted(
            {real for path in found if (real := path.resolve()).exists() and self._is_extra(real)}
        )

    def _is_extra(self, real: Path) -> bool:
        return self.allows(real) and not real.is_relative_to(self.workspace)

    def resolve_for_writing(self, given: str) -> Path:
        if not self.may_write(real := self.resolve(given)):
            raise ToolError(
                f"{given} is protected: it holds credentials, or an assistant's own files."
            )
        return real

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

    def is_foreign(self, real: Path) -> bool:
        """Whether it holds a third party's text: it was sent in, or written from the web."""
        return any(real.is_relative_to(self.workspace / name) for name in _FOREIGN_FOLDERS)

    def holds_foreign(self) -> bool:
        """For a command, which does not say what it reads."""
        return any(any((self.workspace / name).glob("*")) for name in _FOREIGN_FOLDERS)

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
