"""An audience's files: listed, previewed and downloaded. No link is followed."""

import asyncio
import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse

from recado_console import downloads
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_tools.workspace import textfiles

_PAGE = 200
_PREVIEW_BYTES = 100_000
_MISSING = "There is no such file in this workspace. Links are not followed."


class FolderEntry(NamedTuple):
    name: str
    kind: str  # folder, file or other
    size: int
    at: float


def _parts(visit: Visit) -> tuple[str, ...]:
    path = PurePosixPath(given := visit.query.get("path", ""))
    if path.is_absolute() or ".." in path.parts or "\0" in given:
        raise HTTPException(404, _MISSING)
    return path.parts


@contextlib.contextmanager
def _opened(root: Path, parts: tuple[str, ...]) -> Iterator[int]:
    """Open a path one step at a time, since a command may be swapping a folder for a link
    meanwhile.
    """
    with contextlib.ExitStack() as stack:
        descriptor = None
        try:
            for step in (str(root), *parts):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                descriptor = os.open(step, flags, dir_fd=descriptor)
                stack.callback(os.close, descriptor)
        except PermissionError:
            raise HTTPException(403, "That file's permissions do not let Recado read it.") from None
        except OSError:
            raise HTTPException(404, _MISSING) from None
        assert descriptor is not None
        yield descriptor


def _file(descriptor: int) -> BinaryIO:
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        raise HTTPException(404, _MISSING)
    return os.fdopen(os.dup(descriptor), "rb")


def _items(folder: int) -> list[FolderEntry]:
    items = []
    with os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):  # deleted just now
                found = entry.stat(follow_symlinks=False)
                kinds = {stat.S_IFDIR: "folder", stat.S_IFREG: "file"}
                kind = kinds.get(stat.S_IFMT(found.st_mode), "other")
                items.append(FolderEntry(entry.name, kind, found.st_size, found.st_mtime))
    return sorted(items, key=lambda item: (item.kind != "folder", item.name.casefold()))


def _text_of(start: bytes) -> str | None:
    decoded = textfiles.decode(start)
    return None if decoded is None else decoded.text


def _look(root: Path, parts: tuple[str, ...], visit: Visit) -> dict[str, Any]:
    if not parts and not root.exists():
        return {"items": [], "count": 0, "skip": 0}
    with _opened(root, parts) as descriptor:
        if stat.S_ISDIR((found := os.fstat(descriptor)).st_mode):
            items = _items(descriptor)
            skip = visit.skip(len(items), _PAGE)
            return {"items": items[skip : skip + _PAGE], "count": len(items), "skip": skip}
        with _file(descriptor) as file:
            start = file.read(_PREVIEW_BYTES)
    image, cut = downloads.image_type(start), found.st_size > len(start)
    return {
        "file": FolderEntry(parts[-1], "file", found.st_size, found.st_mtime),
        "image": image,
        "text": None if image else _text_of(start),
        "cut": cut,
    }


async def show(visit: Visit) -> Response:
    viewer, parts = await Viewer.of(visit), _parts(visit)
    audience = viewer.chosen(visit)
    found = await asyncio.to_thread(_look, visit.settings.workspace(audience), parts, visit)
    return visit.page(
        "workspace",
        viewer=viewer,
        audience=audience,
        parts=parts,
        size=_PAGE,
        **found,
    )


async def download(visit: Visit) -> Response:
    audience, parts = (await Viewer.of(visit)).chosen(visit), _parts(visit)
    with _opened(visit.settings.workspace(audience), parts) as descriptor:
        file = _file(descriptor)

    def chunks() -> Iterator[bytes]:
        with file:
            while chunk := file.read(2**18):
                yield chunk

    headers = downloads.headers_for(parts[-1], os.pread(file.fileno(), 16, 0))
    return StreamingResponse(chunks(), headers=headers)
