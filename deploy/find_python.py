"""Print the path of a Python that Recado can be installed with, or say why there is none.

The Makefile runs this before it installs anything, on whatever Python is there. So it uses only the
standard library of Python 3.8. The limits are those of our dependencies' wheels.
"""

from __future__ import annotations

import importlib.util
import platform
import re
import shutil
import subprocess
import sys
import sysconfig

MINORS = (14, 13, 12, 11)  # onnxruntime has no wheel for 3.15
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), (14,)
NEEDED = f"CPython 3.{min(MINORS)} to 3.{max(MINORS)}"


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def machine_problem() -> str | None:
    system, processor = platform.system(), platform.machine()
    if system == "Darwin":
        return mac_problem(processor)
    if system != "Linux":
        return f"it runs on Linux and macOS, and this is {system}. On Windows, use WSL"
    if processor not in ("x86_64", "aarch64") or sys.maxsize < 2**32:
        return f"it needs a 64-bit x86 or Arm system, and this one ({processor}) is not"
    library, version = platform.libc_ver()
    if library != "glibc" or numbers(version) < OLDEST_GLIBC:
        found = f"{library} {version}" if library else "another C library"
        return f"it needs glibc 2.28 or newer, and this system has {found}. Use Docker Compose"
    return None


def mac_problem(processor: str) -> str | None:
    if processor != "arm64":
        return (
            "onnxruntime has no build for an Intel Mac, or for an Intel Python on a newer one. "
            "Use Docker Compose, or a Python for Apple silicon"
        )
    if numbers(version := platform.mac_ver()[0]) < OLDEST_MACOS:
        return f"it needs macOS {OLDEST_MACOS[0]} or newer, and this is {version}"
    return None


def python_problem() -> str | None:
    kind, version = platform.python_implementation(), platform.python_version()
    if kind != "CPython" or numbers(version)[1] not in MINORS:
        return f"is {kind} {version}"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "is a free-threaded build"
    if importlib.util.find_spec("ensurepip") is None:
        return f"cannot make a virtual environment: install python3.{numbers(version)[1]}-venv"
    return None


def another_python() -> str | None:
    for path in filter(None, (shutil.which(f"python3.{minor}") for minor in MINORS)):
        if subprocess.run([path, __file__, "--only-this"], capture_output=True).returncode == 0:
            return path
    return None


def main() -> None:
    if problem := machine_problem():
        sys.exit(f"Recado cannot be installed on this machine: {problem}.")
    if not (problem := python_problem()):
        print(sys.executable)
    elif "--only-this" not in sys.argv and (other := another_python()):
        print(f"{sys.executable} {problem}, so Recado uses {other}.", file=sys.stderr)
        print(other)
    else:
        sys.exit(
            f"Recado needs {NEEDED}, and {sys.executable} {problem}. Nothing was installed. "
            "If you have another, name it: make run PYTHON=/path/to/python3.13"
        )


if __name__ == "__main__":
    main()
