"""A large index is kept on disk too, since building it takes half a minute for 100,000 messages."""

import json
import logging
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from recado_core.settings import Settings
from recado_core.storage import atomic
from recado_core.text.catalogue import languages
from recado_memory.memory import Shelf, file_name_of
from recado_memory.shelves import ShelfState

if TYPE_CHECKING:
    from recado_memory.index import Index

log = logging.getLogger(__name__)

FOLDER = "indexes"
FROM_VERSION = 1000  # a shelf that has had fewer changes is indexed in a moment
_FORMAT = 2  # raise it when the index, or the way that words are stemmed, changes


def _parts(states: Mapping[Shelf, ShelfState], epoch: float) -> list[str]:
    """Name each shelf so that a scrub or a restore outdates every file that holds it."""
    return [f"{file_name_of(shelf)}_{state.scrubs}_{epoch:.0f}" for shelf, state in states.items()]


def path(settings: Settings, states: Mapping[Shelf, ShelfState], epoch: float) -> Path:
    return settings.home / FOLDER / f"{'-'.join(_parts(states, epoch))}.npz"


def remove_outdated(settings: Settings, every: Mapping[Shelf, ShelfState], epoch: float) -> None:
    current = set(_parts(every, epoch))
    for file in (settings.home / FOLDER).glob("*"):
        if not current.issuperset(file.name.partition(".")[0].split("-")):
            file.unlink(missing_ok=True)


def _made_with() -> list[object]:
    return [_FORMAT, *languages()]


def save(file: Path, index: "Index", versions: dict[Shelf, int]) -> None:
    import numpy as np

    head = np.frombuffer(json.dumps([_made_with(), versions]).encode(), np.uint8)
    # The draft's name begins as the file's does, so that a scrub outdates it too.
    with atomic.replacing(file, private=True, draft_prefix=f"{file.name}.") as draft:
        np.savez(draft, allow_pickle=False, head=head, **index.as_arrays())


def load(file: Path) -> "tuple[Index, dict[Shelf, int]] | None":
    """Read an index and each shelf's version, or None if the file cannot be used."""
    import numpy as np

    from recado_memory.index import Index

    try:
        with np.load(file) as arrays:
            made_with, versions = json.loads(arrays["head"].tobytes())
            if made_with == _made_with():
                return Index.from_arrays(arrays), versions
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        log.warning("%s is damaged (%s), so the index is built again", file, error)
    file.unlink(missing_ok=True)
    return None
