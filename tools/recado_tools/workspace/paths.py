"""Confinement: which paths a call may touch."""

import functools
import importlib.util
import itertools
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from recado_core.feature import features, packages
from recado_core.identity.access import Asker
from recado_core.identity.ids import SYSTEM, AudienceId
from recado_core.mailbox.downloads import RECEIVED
from recado_core.mailbox.messages import Origin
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
_MOST_FOLDERS_SEARCHED = 20_000
# The names under which a household's people read its files, and in private its home group's.
HOUSEHOLD, HOME_GROUP = "household", "home-group"


@functools.cache
def own_code() -> tuple[Path, ...]:
    """Whoever can write here decides what Recado does at its next start."""
    installed = (Path(sys.base_prefix, name) for name in ("bin", "lib", "lib64"))
    places = (Path(sys.prefix), *installed, *map(Path, filter(None, sys.path)), *_our_folders())
    return tuple(dict.fromkeys(path.resolve() for path in places))


def _our_folders() -> list[Path]:
    """An editable install may reach them by a finder, and not by sys.path."""
    names = {name.partition(".")[0] for name in (*sys.modules, *packages())}
    specs = (importlib.util.find_spec(name) for name in names if name.startswith("recado_"))
    return [Path(spec.origin).parents[1] for spec in specs if spec and spec.origin]


@functools.cache
def _untrusted_folders() -> list[str]:
    folders = (RECEIVED, *(folder for feature in features() for folder in feature.folders))
    return [folder.name for folder in folders if folder.untrusted]


def shared_workspaces(origin: Origin, asker: Asker) -> dict[str, AudienceId]:
    """Give the other audiences whose files a request may read, by the folder that each is."""
    if asker.home is None:
        return {}
    group = asker.home.household.group if origin.chat.private else None
    return {HOUSEHOLD: asker.home.audience} | ({HOME_GROUP: group} if group else {})


@dataclass(frozen=True)
class Reach:
    workspace: Path
    extra: tuple[Path, ...]
    hidden: tuple[Path, ...]  # even inside an extra folder
    hidden_as: tuple[Path, ...]  # the same, by the names that they are opened by
    shared: Mapping[str, Path] = field(default_factory=dict)  # other workspaces, only to read

    @classmethod
    def of(cls, ctx: ToolContext) -> "Reach":
        return cls.of_audience(ctx.settings, ctx.origin, ctx.asker)

    @classmethod
    def of_audience(cls, settings: Settings, origin: Origin, asker: Asker) -> "Reach":
        workspace = settings.workspace(origin.audience)
        workspace.mkdir(parents=True, exist_ok=True)
        extra = settings.allowed_directories if asker.is_owner and origin.chat.private else []
        others = shared_workspaces(origin, asker).items()
        shared = {name: settings.workspace(audience).resolve() for name, audience in others}
        return replace(cls._of(settings, workspace, extra), shared=shared)

    @classmethod
    def of_owners(cls, settings: Settings) -> "Reach":
        """Give what owners reach beyond a workspace, for work that no one asked for."""
        return cls._of(settings, settings.workspace(SYSTEM), settings.allowed_directories)

    @classmethod
    def _of(cls, settings: Settings, workspace: Path, extra: list[Path]) -> "Reach":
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
            workspace.resolve(),
            tuple(extra),
            tuple(dict.fromkeys(p.resolve() for p in hidden)),
            tuple(hidden),
        )

    def may_write(self, real: Path, *, follow: bool = True) -> bool:
        """Say whether a path may be written.

        Without `follow`, a link is judged by where it is, not by where it points.
        """
        if real.is_relative_to(self.workspace):
            return True
        if self._shared_as(real):
            return False
        named = PROTECTED_NAMES.intersection(part.lower() for part in real.parts)
        reachable = self.allows(real if follow or not real.is_symlink() else real.parent)
        if named or not reachable or any(real.is_relative_to(code) for code in own_code()):
            return False
        return not any(real.is_relative_to(hop) for link in self._links for hop in _hops(link))

    def read_only(self) -> list[Path]:
        """What exists in the extra folders, and `may_write` refuses."""
        found = [*own_code(), *self._protected, *(r for r in self.extra if not self.may_write(r))]
        return sorted(
            {real for path in found if (real := path.resolve()).exists() and self._is_extra(real)}
        )

    def protected_links(self) -> dict[Path, str]:
        """Give each link by which something protected is opened, and what it says."""
        hops = (hop for link in self._links for hop in _hops(link))
        return {
            hop: str(hop.readlink())
            for hop in hops
            if hop.is_symlink() and self._is_extra(hop.parent)
        }

    @functools.cached_property
    def _protected(self) -> list[Path]:
        found = []
        for root in self.extra:
            for folder, folders, files in itertools.islice(os.walk(root), _MOST_FOLDERS_SEARCHED):
                found += [
                    Path(folder, n) for n in (*folders, *files) if n.lower() in PROTECTED_NAMES
                ]
                folders[:] = [
                    n for n in folders if n not in (".git", "node_modules", *PROTECTED_NAMES)
                ]
        return found

    @functools.cached_property
    def _links(self) -> list[Path]:
        return [path for path in (*self._protected, *self.hidden_as) if path.is_symlink()]

    def _is_extra(self, real: Path) -> bool:
        return self.allows(real) and not (
            real.is_relative_to(self.workspace) or self._shared_as(real)
        )

    def _shared_as(self, real: Path) -> str | None:
        return next((name for name, at in self.shared.items() if real.is_relative_to(at)), None)

    def resolve_for_writing(self, given: str, *, follow: bool = True) -> Path:
        if self._shared_as(real := self.resolve(given, follow=follow)):
            raise ToolError(
                f"{given} is shared, and only to read. Make the file in the workspace, and then "
                "use share_file."
            )
        if not self.may_write(real, follow=follow):
            raise ToolError(
                f"{given} is protected: it holds credentials, or an assistant's own files."
            )
        return real

    def allows(self, real: Path) -> bool:
        """Say whether a path is in reach. `real` has no symlinks left in it."""
        if real.is_relative_to(self.workspace) or self._shared_as(real):
            return True
        inside = any(real.is_relative_to(folder) for folder in self.extra)
        return inside and not self._is_hidden(real)

    def resolve(self, given: str, *, follow: bool = True) -> Path:
        """Resolve a path that was given.

        Without `follow`, a path that ends in a link gives that link.
        """
        if "\0" in given:
            raise ToolError("a path cannot hold a NUL character.")
        # os.path, because Path.expanduser raises on a name such as ~draft.txt.
        named = self.workspace / os.path.expanduser(given)  # noqa: PTH111
        first, *rest = PurePath(given).parts or [""]
        if first in self.shared and not os.path.lexists(named):  # a folder of their own comes first
            self.shared[first].mkdir(parents=True, exist_ok=True)
            named = self.shared[first].joinpath(*rest)
        if not follow and named.is_symlink():
            return self.resolve(str(named.parent)) / named.name
        if not self.allows(real := Path(os.path.realpath(named))):
            places = ", ".join(["the workspace (use a relative path)", *map(str, self.extra)])
            raise ToolError(f"{given} is out of reach. You can use: {places}.")
        return real

    def is_foreign(self, real: Path) -> bool:
        """Say whether a file holds a third party's text: it was sent in, or written from the web."""
        if (shared := self._shared_as(real)) == HOME_GROUP:
            return True  # a guest may have sent it
        root = self.shared[shared] if shared else self.workspace
        return any(real.is_relative_to(root / name) for name in _untrusted_folders())

    def holds_foreign(self) -> bool:
        """Say whether any file in reach is foreign, for a command, which does not say what it
        reads.
        """
        return any(any((self.workspace / name).glob("*")) for name in _untrusted_folders())

    def show(self, real: Path) -> str:
        if name := self._shared_as(real):
            return str(name / real.relative_to(self.shared[name]))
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


def _hops(link: Path) -> list[Path]:
    """A link, and each place that it leads through."""
    hops = [link.parent.resolve() / link.name]
    while hops[-1].is_symlink() and len(hops) < 40:
        to = hops[-1].parent / hops[-1].readlink()
        hops.append(Path(os.path.normpath(to.parent.resolve() / to.name)))
    return hops


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # what cannot be looked at has no other name to compare
    return status.st_dev, status.st_ino
