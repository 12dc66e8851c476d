"""One audience's copies of files, each kept once under the digest of its content."""

import hashlib
import json
import os
import shutil
import stat
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from recado_core.identity.ids import AudienceId, new_id
from recado_core.settings import Settings
from recado_core.storage import atomic

LARGEST_FILE = 100 * 2**20
_FSYNC_EACH = 20  # more new copies than this are cheaper to sync all at once
_UNSETTLED_NS = 2 * 10**9  # a file can change again within its timestamp's resolution

# A path's state: "d MODE", "f MODE DIGEST", "l TARGET", or "? SIZE TIME" for one with no copy.
Tree = dict[str, str]
REPOSITORY = "? git"


class Copies:
    def __init__(self, settings: Settings, audience: AudienceId) -> None:
        self.folder = settings.files_dir / "snapshots" / audience
        self._objects = self.folder / "objects"
        self._workspace = str(settings.workspace(audience).resolve())

    def describe(self, paths: Iterable[tuple[str, os.stat_result]], *, whole: bool = False) -> Tree:
        """Copy what is new. `whole` says that these are all the paths, so others are forgotten."""
        self._objects.mkdir(parents=True, exist_ok=True)
        known = self.load("index") or {} if whole else {}  # path -> "STAT DIGEST"
        tree, index, now = {}, {}, time.time_ns()
        copied: list[Path] = []
        for path, status in paths:
            mode = f"{stat.S_IMODE(status.st_mode):o}"
            if path.endswith("/.git"):
                tree[path] = REPOSITORY
            elif stat.S_ISDIR(status.st_mode):
                tree[path] = f"d {mode}"
            elif stat.S_ISLNK(status.st_mode):
                tree[path] = f"l {os.readlink(path)}"  # noqa: PTH115 - Path would normalise it
            elif stat.S_ISREG(status.st_mode):
                seen = f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
                before, _, digest = known.get(path, "").partition(" ")
                if before != seen:
                    digest = self._copy(path, status, copied)
                tree[path] = f"f {mode} {digest}" if digest else f"? {seen}"
                if digest and now - status.st_ctime_ns > _UNSETTLED_NS:
                    index[path] = f"{seen} {digest}"
        _sync(copied)
        if whole and index != known:
            self.save("index", index)
        return tree

    def _copy(self, path: str, status: os.stat_result, copied: list[Path]) -> str:
        if status.st_size > LARGEST_FILE:
            return ""
        try:
            with os.fdopen(
                os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb"
            ) as file:
                content = file.read(LARGEST_FILE)
        except (PermissionError, FileNotFoundError):
            return ""  # it shows as one that cannot be restored
        digest = hashlib.sha256(content).hexdigest()[:32]
        target = self._objects / digest
        # The size check catches a copy that a power cut left short.
        if not target.exists() or target.stat().st_size != len(content):
            draft = target.with_name(new_id("draft-"))
            draft.write_bytes(content)
            draft.replace(target)
            copied.append(target)
        return digest

    def path_of(self, digest: str) -> Path:
        return self._objects / digest

    def content(self, digest: str) -> bytes:
        return self.path_of(digest).read_bytes()

    def portable(self, path: str) -> str:
        """Give a path as it is stored: the home may move, or be restored somewhere else."""
        inside = (path + "/").startswith(self._workspace + "/")
        return "." + path[len(self._workspace) :] if inside else path

    def located(self, stored: str) -> str:
        return self._workspace + stored[1:] if stored.startswith(".") else stored

    def save(self, name: str, tree: Tree) -> None:
        stored = {self.portable(path): state for path, state in tree.items()}
        atomic.write(self.folder / f"{name}.json", json.dumps(stored).encode())

    def load(self, name: str) -> Tree | None:
        try:
            tree: Tree = json.loads((self.folder / f"{name}.json").read_bytes())
        except FileNotFoundError:
            return None
        return {self.located(path): state for path, state in tree.items()}

    def drop(self, name: str) -> None:
        (self.folder / f"{name}.json").unlink(missing_ok=True)

    def kept(self) -> list[Path]:
        return list(self._objects.glob("*"))

    def digests_in(self, name: str) -> dict[str, str]:
        """The digest of each file's copy in a saved tree, by its path."""
        tree = self.load(name) or {}
        return {path: state.split()[2] for path, state in tree.items() if state.startswith("f ")}

    def leave_out(self, name: str, paths: Collection[str]) -> None:
        """Take paths out of a saved tree, so that no undo touches them."""
        if (tree := self.load(name)) and not tree.keys().isdisjoint(paths):
            self.save(name, {path: state for path, state in tree.items() if path not in paths})

    def drop_spare(self) -> None:
        for spare in self.spare():
            spare.unlink(missing_ok=True)

    def spare(self) -> list[Path]:
        """List what no undo needs: the copies of files as they are now, and their index."""
        trees = (file.stem for file in self.folder.glob("*-before.json"))
        needed = {digest for name in trees for digest in self.digests_in(name).values()}
        return [self.folder / "index.json", *(one for one in self.kept() if one.name not in needed)]

    def prune(self, changes: set[str]) -> None:
        """Keep only what these changes need, and the index of the present files."""
        if not changes:
            return shutil.rmtree(self.folder)
        needed: set[str] = set()
        for file in self.folder.glob("*.json"):
            if file.stem == "index" or file.stem.rpartition("-")[0] in changes:
                needed |= {
                    state.rpartition(" ")[2] for state in (self.load(file.stem) or {}).values()
                }
            else:
                file.unlink()
        for copy in self._objects.iterdir():
            if copy.name not in needed:
                copy.unlink()


def _sync(files: list[Path]) -> None:
    if len(files) > _FSYNC_EACH:
        return os.sync()
    for file in files:
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
