"""Starting child processes that cannot outlive their parent."""

import asyncio
import ctypes
import os
import signal
import sys
from functools import partial
from typing import Any, Protocol

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


class Child(Protocol):
    @property
    def returncode(self) -> int | None: ...
    async def wait(self) -> int: ...
    def terminate(self) -> None: ...
    def kill(self) -> None: ...


def python_module(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory, which may hold anything, off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


def die_with(parent: int) -> None:
    """Called in a new child."""
    if _prctl is not None:
        _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)


async def spawn(arguments: list[str], **options: Any) -> asyncio.subprocess.Process:
    """The child has its own session, so Ctrl-C reaches only the parent, which orders the exit."""
    options.setdefault("stdin", asyncio.subprocess.DEVNULL)
    return await asyncio.create_subprocess_exec(
        *arguments, start_new_session=True, preexec_fn=partial(die_with, os.getpid()), **options
    )


async def end(process: Child, grace: float) -> None:
    """Ask a child to stop, and kill it if it has not within `grace` seconds."""
    if process.returncode is not None:
        return
    process.terminate()
    try:
        await asyncio.wait_for(process.wait(), grace)
    except TimeoutError:
        process.kill()
        await process.wait()
