"""A large index is kept on disk too, since building it takes half a minute for 100,000 messages."""

import hashlib
import json
import logging
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from recado_core.identity.ids import new_id
from recado_core.settings import Settings
from recado_core.text.catalogue import languages
from recado_memory.memory import Shelf

if TYPE_CHECKING:
    from recado_memory.index import Index

log = logging.getLogger(__name__)

FOLDER = "indexes"
FROM_VERSION = 1000  # a shelf that has had fewer changes is indexed in a moment
_FORMAT = 1  # raise it when the index, or the way that words are stemmed, changes


def _name(shelf: Shelf) -> str:
    return hashlib.sha256(shelf.encode()).hexdigest()[:12]


def path(settings: Settings, shelves: Sequence[Shelf]) -> Path:
    return settings.home / FOLDER / f"{'-'.join(map(_name, shelves))}.npz"


def remove(settings: Settings, shelves: Iterable[Shelf]) -> None:
    for shelf in shelves:
        for file in (settings.home / FOLDER).glob(f"*{_name(shelf)}*"):
            file.unlink(missing_ok=True)


def _made_with(embedder: str) -> list[object]:
    return [_FORMAT, embedder, *languages()]


def save(file: Path, index: "Index", embedder: str, versions: dict[Shelf, int]) -> None:
    import numpy as np

    file.parent.mkdir(0o700, exist_ok=True)
    draft = file.with_suffix(f".{new_id()}.npz")
    head = np.frombuffer(json.dumps([_made_with(embedder), versions]).encode(), np.uint8)
    try:
        np.savez(draft, allow_pickle=False, head=head, **index.as_arrays())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def load(file: Path, embedder: str) -> "tuple[Index, dict[Shelf, int]] | None":
    """With each shelf's version. None if it cannot be used."""
    import numpy as np

    from recado_memory.index import Index

    try:
        with np.load(file) as arrays:
            made_with, versions = json.loads(arrays["head"].tobytes())
            if made_with == _made_with(embedder):
                return Index.from_arrays(embedder, arrays), versions
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        log.warning("%s is damaged (%s), so the index is built again", file, error)
    file.unlink(missing_ok=True)
    return None
