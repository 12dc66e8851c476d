"""The archive: a gzipped tar with a header first, and last a digest of each file in it."""

import contextlib
import errno
import fcntl
import gzip
import hashlib
import io
import json
import os
import re
import shutil
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from recado_core.errors import SetupError
from recado_core.storage import atomic, formats

_HEADER, _DIGESTS = "recado-backup.json", "digests.json"
_IN_MEMORY_BYTES = 8 * 2**20
UNREADABLE = (tarfile.TarError, EOFError, zlib.error, ValueError, LookupError, gzip.BadGzipFile)
_DRAFT = ".recado-partial-"


OLD_MEMORIES = "memory.jsonl"  # before format 3, the memories were not among Redis's keys


class Writer:
    def __init__(self, tar: tarfile.TarFile, scratch: Path, spare: int) -> None:
        self._tar = tar
        self._scratch = scratch
        self._spare = spare
        self.digests: dict[str, str] = {}
        self._first_with: dict[str, str] = {}  # a name, by its content's digest

    @contextlib.contextmanager
    def file(self, name: str, status: os.stat_result | None = None) -> Iterator[IO[bytes]]:
        """Tar needs the size first, and a file in use can change while it is read."""
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(self._scratch)) as copy:
            yield copy
            member = _member(name, tarfile.REGTYPE, status)
            member.size = copy.tell()
            if shutil.disk_usage(self._scratch).free - member.size < self._spare:
                raise OSError(errno.ENOSPC, "It would fill the disk")
            copy.seek(0)
            self.digests[name] = hashlib.file_digest(copy, "sha256").hexdigest()
            copy.seek(0)
            first = self._first_with.setdefault(self.digests[name], name) if status else name
            if first != name:  # each content is stored once
                member.type, member.linkname, member.size = tarfile.LNKTYPE, first, 0
            self._tar.addfile(member, copy)

    def folder(self, name: str, status: os.stat_result) -> None:
        self._tar.addfile(_member(name, tarfile.DIRTYPE, status))
        self.digests[name] = "folder"

    def link(self, name: str, target: str) -> None:
        member = _member(name, tarfile.SYMTYPE, None)
        member.linkname = target
        self._tar.addfile(member)
        self.digests[name] = f"link {target}"


def _member(name: str, kind: bytes, status: os.stat_result | None) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.type = kind
    member.mode = status.st_mode & 0o777 if status else 0o600
    member.mtime = int(status.st_mtime if status else time.time())
    return member


@contextlib.contextmanager
def writing(path: Path, spare_bytes: int = 0) -> Iterator[Writer]:
    """The archive is private, and appears only once it is whole."""
    _remove_abandoned_drafts(path.parent)
    with atomic.replacing(path, private=True, draft_prefix=_DRAFT) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as tar:
            writer = Writer(tar, path.parent, spare_bytes)
            with writer.file(_HEADER) as header:
                header.write(json.dumps({"format": formats.CURRENT}).encode())
            yield writer
            with writer.file(_DIGESTS) as digests:
                digests.write(json.dumps(writer.digests).encode())


def _remove_abandoned_drafts(folder: Path) -> None:
    """A backup that is under way holds its draft's lock. Another user's is not ours to remove."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with contextlib.suppress(BlockingIOError, FileNotFoundError, PermissionError):
            if draft.is_file():
                with draft.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()


def made_at(unpacked: Path) -> float:
    """Just before anything was read for it."""
    return (unpacked / _HEADER).stat().st_mtime


def is_one(path: Path) -> bool:
    try:
        with tarfile.open(path) as tar:
            return (first := tar.next()) is not None and first.name == _HEADER
    except UNREADABLE:
        return False


def unpack(path: Path, to: Path) -> None:
    """Into an empty folder. Raises `SetupError` unless it is whole, and of a format that we read."""
    if not is_one(path):
        raise SetupError(f"{path} is not a Recado backup. Nothing was changed.")
    try:
        with tarfile.open(path) as tar:
            found = _extract(tar, to.resolve())
            while tar.fileobj.read(io.DEFAULT_BUFFER_SIZE):  # gzip checks itself at its end
                continue
        if found.pop(_DIGESTS, None) is None:
            raise ValueError("its end is missing")
        if found != json.loads((to / _DIGESTS).read_bytes()):
            raise ValueError("its contents do not match their digests")
    except UNREADABLE as error:
        raise SetupError(f"{path} is damaged: {error}. Nothing was changed.") from None


def _extract(tar: tarfile.TarFile, to: Path) -> dict[str, str]:
    """tarfile's own filters refuse the links that a workspace may hold, such as a virtualenv's."""
    found, folders = {}, []
    for member in tar:
        name, target = PurePosixPath(member.name), to / member.name
        if name.is_absolute() or target.resolve() != target or member.name in found:
            raise ValueError(f"{member.name!r} leads somewhere else")
        target.parent.mkdir(parents=True, exist_ok=True)
        if member.isdir():
            target.mkdir(exist_ok=True)
            found[member.name] = "folder"
            folders.append((target, member))
        elif member.issym():
            target.symlink_to(member.linkname)
            found[member.name] = f"link {member.linkname}"
        elif member.isreg() and (content := tar.extractfile(member)):
            with target.open("x+b") as file:
                shutil.copyfileobj(content, file)
                file.seek(0)
                found[member.name] = hashlib.file_digest(file, "sha256").hexdigest()
            if member.name == _HEADER:
                formats.refuse_newer(json.loads(target.read_bytes())["format"], "That backup")
            _set_attributes(target, member)
        elif member.islnk() and re.fullmatch("[0-9a-f]{64}", found.get(member.linkname, "")):
            shutil.copyfile(to / member.linkname, target)
            found[member.name] = found[member.linkname]
            _set_attributes(target, member)
        else:
            raise ValueError(f"{member.name!r} is of a kind that no backup holds")
    for target, member in reversed(folders):  # last, since one may be read-only
        _set_attributes(target, member)
    return found


def _set_attributes(path: Path, member: tarfile.TarInfo) -> None:
    os.utime(path, (member.mtime, member.mtime))
    path.chmod(member.mode & 0o777)
