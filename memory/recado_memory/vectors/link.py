"""Calling the process that holds the local embedder and Chroma, and starting it when needed."""

import asyncio
import json
import os
from asyncio.subprocess import Process
from typing import Any

from recado_core.process import children
from recado_core.process.resources import Resources
from recado_memory.errors import ChromaFailed, RecallDown

_START_SECONDS = 20
_ANSWER_SECONDS = 1800  # a large collection is rewritten in one call
_LONGEST_REPLY = 2**28
# None of our secrets reach it, and no CHROMA_ variable that would make it report to someone.
_PASSED_ON = ("PATH", "PYTHONPATH", "SSL_CERT_FILE", "SSL_CERT_DIR")


class ServerLink:
    def __init__(self, resources: Resources) -> None:
        self._socket = resources.settings.run_dir / "index.sock"
        self._log = self._socket.with_suffix(".log")
        self._child: Process | None = None
        self._starting = asyncio.Lock()

    async def ask(self, action: str, place: str, **arguments: Any) -> Any:
        """Send a request to the vectors' process.

        Raises `RecallDown`. Every action may be repeated, so one that is cut off is, once.
        """
        request = json.dumps({"action": action, "place": place, **arguments}).encode() + b"\n"
        line = await self._exchange(request) or await self._exchange(request)
        reply = json.loads(line) if line else {"error": f"its process ended; see {self._log}"}
        if "error" not in reply:
            return reply["result"]
        if action == "embed":
            raise RecallDown(
                f"the embedder did not load ({reply['error']}). "
                f"Delete {place}, and run `recado prefetch`"
            )
        raise ChromaFailed(f"Chroma failed ({reply['error']})")

    async def _exchange(self, request: bytes) -> bytes | None:
        reader, writer = await self._connect()
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                writer.write(request)
                return await reader.readuntil()
        except (asyncio.IncompleteReadError, ConnectionError, TimeoutError):
            return None
        finally:
            writer.close()

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        try:
            async with asyncio.timeout(_START_SECONDS):
                while True:
                    try:
                        return await asyncio.open_unix_connection(
                            self._socket, limit=_LONGEST_REPLY
                        )
                    except (FileNotFoundError, ConnectionRefusedError):
                        await self._start()
                        await asyncio.sleep(0.01)
        except OSError as error:
            reason = error.strerror or f"see {self._log}"
            raise RecallDown(f"memory's process did not start ({reason})") from error

    async def _start(self) -> None:
        async with self._starting:
            if self._child and self._child.returncode is None:
                return
            self._socket.parent.mkdir(0o700, parents=True, exist_ok=True)
            command = children.python_module("recado_memory.vectors.server", str(self._socket))
            environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
            # Chroma writes its graph's unused memory to disk too, where an erased vector may lie.
            environment["MALLOC_PERTURB_"] = "255"  # so glibc zeroes what it hands out
            with self._log.open("wb") as log:
                self._child = await children.spawn(
                    command, env=environment, cwd=self._socket.parent, stdout=log, stderr=log
                )

    async def close(self) -> None:
        if self._child:
            await children.end(self._child, grace=1)
