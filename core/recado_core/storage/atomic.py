"""Writing a file so that a crash leaves the old content or the new, never a part."""

import contextlib
import os
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from recado_core.identity.ids import new_id


@contextlib.contextmanager
def replacing(
    path: Path, *, private: bool = False, draft_prefix: str = ".recado-"
) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` if the block ends well.

    A `private` file is for this user alone. Any other keeps the mode of the one that it replaces.
    """
    path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(draft_prefix + new_id())
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if not private and path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            draft.replace(path)  # while it is open, since a caller may hold a lock on it
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: bytes, *, private: bool = False) -> None:
    with replacing(path, private=private) as file:
        file.write(content)
