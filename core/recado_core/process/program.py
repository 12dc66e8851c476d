"""Where this copy of Recado is installed."""

import shlex
import shutil
import sys
from pathlib import Path

RELEASES = ".releases"  # in a checkout: those that `recado update` has installed
SOURCE = Path(__file__).resolve().parents[3]


def checkout() -> Path | None:
    """Give the folder in which `make install` installed this copy, if that is how it came."""
    root = SOURCE.parents[1] if SOURCE.parent.name == RELEASES else SOURCE
    is_its_environment = (root / ".venv").resolve() == Path(sys.prefix).resolve()
    return root if is_its_environment and (root / "Makefile").exists() else None


def path() -> Path:
    """Give the path of the `recado` command. It is the same after an update."""
    if root := checkout():
        return root / ".venv" / "bin" / "recado"
    beside_python = Path(sys.executable).with_name("recado")
    return beside_python if beside_python.exists() else Path(shutil.which("recado") or "recado")


def command(*arguments: str) -> str:
    """Write a `recado` command that works as it is typed, in any folder."""
    return shlex.join([str(path()), *arguments])


def is_in_an_image() -> bool:
    """Say whether this is the copy that deploy/Dockerfile installs, which only a new build changes."""
    return (SOURCE / ".image").exists()
