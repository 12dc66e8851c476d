"""The local embedder is large, so it runs in a process that ends when it is idle."""

import asyncio
import base64
import json
import os
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from pathlib import Path

from recado_core.process import children
from recado_core.process.background import cancel
from recado_memory.errors import MemoryDown

IDLE_SECONDS = 60
_MOST_CHARS = 2000  # it reads no more
_ANSWER_SECONDS = 120


class RestingModel:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[bytes]] = set()
        self._used = 0.0

    @property
    def is_awake(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def embed(self, texts: Sequence[str]) -> bytes:
        """Their vectors, as float32. It goes on starting for a caller that has given up on it."""
        return await asyncio.shield(self._begin(texts))

    def wake(self) -> None:
        if not self.is_awake and not self._tasks:
            self._begin(["."])

    def _begin(self, texts: Sequence[str]) -> asyncio.Task[bytes]:
        self._tasks.add(task := asyncio.create_task(self._ask(texts)))
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[bytes]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # its caller has it, or else the next one meets the same

    async def _ask(self, texts: Sequence[str]) -> bytes:
        request = json.dumps([text[:_MOST_CHARS] for text in texts]).encode() + b"\n"
        async with self._turn:
            process = self._process if self._process and self.is_awake else await self._start()
            assert process.stdin and process.stdout and process.stderr
            try:
                async with asyncio.timeout(_ANSWER_SECONDS):
                    process.stdin.write(request)
                    return base64.b64decode(await process.stdout.readuntil())
            except (asyncio.IncompleteReadError, TimeoutError):
                await children.end(process, grace=1)
                said = (await process.stderr.read()).decode(errors="replace").strip()
                reason = said.rpartition("\n")[2] or f"status {process.returncode}"
                raise MemoryDown(
                    f"the embedder did not load ({reason}). "
                    f"Delete {self._folder}, and run `recado prefetch`"
                ) from None
            finally:
                self._used = time.monotonic()

    async def _start(self) -> Process:
        command = children.python_module("recado_memory.embedders.local", str(self._folder))
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "limit": 2**22}
        self._process = await children.spawn(command, env=_environment(), **pipes)
        return self._process

    async def rest_if_idle(self) -> None:
        if self._process and not self._tasks and time.monotonic() - self._used > IDLE_SECONDS:
            process, self._process = self._process, None
            await children.end(process, grace=1)

    async def close(self) -> None:
        await cancel(self._tasks)
        if self._process:
            await children.end(self._process, grace=1)


def _environment() -> dict[str, str]:
    """None of our secrets, and no pool of threads to start."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return kept | {"OPENBLAS_NUM_THREADS": "1"}
