"""Running another program, whose failure is a `SetupError` in that program's own words."""

import os
import subprocess
from pathlib import Path
from typing import Any

from recado_core.errors import SetupError
from recado_core.process import children
from recado_core.text.markdown import visible

_LINES_SHOWN = 12


def run(*command: str | Path, failure: str, **options: Any) -> str:
    """Run a program, and return what it printed. `failure` begins the error's message."""
    try:
        ran = subprocess.run(command, capture_output=True, check=False, **options)
    except OSError as error:
        raise SetupError(f"{failure}: cannot run {command[0]}: {error.strerror}.") from None
    _check(ran.returncode, ran.stderr or ran.stdout, failure)
    return os.fsdecode(ran.stdout).strip()


async def run_as_child(*command: str | Path, failure: str, **options: Any) -> None:
    """Run a program that takes long. It ends with this process, or when the wait is cancelled."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    try:
        child = await children.spawn(list(map(str, command)), **pipes, **options)
    except OSError as error:
        raise SetupError(f"{failure}: cannot run {command[0]}: {error.strerror}.") from None
    try:
        _, said = await child.communicate()
    finally:
        await children.end(child, grace=60)
    _check(await child.wait(), said, failure)


def _check(status: int, said: bytes, failure: str) -> None:
    if status:
        lines = said.decode(errors="replace").strip().splitlines()[-_LINES_SHOWN:]
        reason = "\n".join(f"    {line}" for line in lines or [f"It ended with status {status}."])
        raise SetupError(visible(f"{failure}:\n{reason}"))
