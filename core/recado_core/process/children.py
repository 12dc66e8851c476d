"""Starting child processes that cannot outlive their parent."""

import asyncio
import ctypes
import os
import signal
import sys
from typing import Any

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def python_module(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory, which may hold anything, off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


async def spawn(arguments: list[str], **options: Any) -> asyncio.subprocess.Process:
    """The child has its own session, so Ctrl-C reaches only the parent, which orders the exit."""
    parent = os.getpid()

    def die_with_parent() -> None:
        if _prctl is not None:
            _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)

    options.setdefault("stdin", asyncio.subprocess.DEVNULL)
    return await asyncio.create_subprocess_exec(
        *arguments, start_new_session=True, preexec_fn=die_with_parent, **options
    )


async def end(process: asyncio.subprocess.Process, grace: float) -> None:
    """Ask a child to stop, and kill it if it has not within `grace` seconds."""
    if process.returncode is not None:
        return
    process.terminate()
    try:
        await asyncio.wait_for(process.wait(), grace)
    except TimeoutError:
        process.kill()
        await process.wait()
