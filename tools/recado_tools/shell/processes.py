"""Running a program with limits on time and output, and leaving none of its children behind."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from recado_core.oversight.redaction import Redactor

_KEPT_BYTES = 10_000  # from each end of the output
MOST_OUTPUT_BYTES = 50 * 2**20


@dataclass(frozen=True)
class CommandResult:
    output: str
    status: int | None  # None if we ended it
    ended_because: str = ""


async def run(
    arguments: Sequence[str], *, cwd: Path, env: Mapping[str, str], seconds: float, redact: Redactor
) -> CommandResult:
    process = await asyncio.create_subprocess_exec(
        *arguments,
        cwd=cwd,
        env=env,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout is not None
    head, tail, total = b"", b"", 0
    status, reason = None, ""
    try:
        async with asyncio.timeout(seconds):
            while total <= MOST_OUTPUT_BYTES and (chunk := await process.stdout.read(2**16)):
                room = _KEPT_BYTES - len(head)
                head, tail = head + chunk[:room], (tail + chunk[room:])[-_KEPT_BYTES:]
                total += len(chunk)
            if total > MOST_OUTPUT_BYTES:
                reason = f"it printed more than {MOST_OUTPUT_BYTES // 2**20} MB"
            else:
                status = await process.wait()
    except TimeoutError:
        reason = f"it ran for more than {seconds:g} s"
    finally:
        with contextlib.suppress(ProcessLookupError):  # it and its children have all ended
            os.killpg(process.pid, signal.SIGKILL)
        # The pipe must be read to its end before asyncio reports the exit. A child that left
        # the process group could hold it open, hence the limit.
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(), 1)
    if not (skipped := total - len(head) - len(tail)):
        return CommandResult((head + tail).decode(errors="replace"), status, reason)
    ends = redact.at_a_cut(head.decode(errors="replace"), tail.decode(errors="replace"))
    return CommandResult(f"\n[… {skipped} bytes left out …]\n".join(ends), status, reason)
