"""Locks by which one command sees that another is running. Each ends with its process."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from recado_core.settings import Settings


def of_run(settings: Settings) -> Path:
    return settings.run_dir / "run.lock"


def of_update(settings: Settings) -> Path:
    return settings.run_dir / "update.lock"


def of_switch(settings: Settings) -> Path:
    return settings.run_dir / "switch.lock"


@contextlib.contextmanager
def holding(path: Path) -> Iterator[None]:
    """Hold a file's lock or a folder's. Several processes may hold it at once."""
    with _opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield


def is_held(path: Path) -> bool:
    with _opened(path) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY if path.exists() else os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
