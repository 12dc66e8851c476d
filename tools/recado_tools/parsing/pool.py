"""The parsers' processes. They start on first use, and end after a quiet minute."""

import asyncio
import contextlib
import json
import logging
import os
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from typing import Any, TypeVar

from recado_core.errors import Unreadable
from recado_core.process.children import python_module
from recado_core.process.resources import Resources
from recado_tools.shares import Shares

log = logging.getLogger(__name__)
T = TypeVar("T")

_IDLE_SECONDS = 60  # loading a parser takes far longer than a page does, so it is kept a while
_MOST_IDLE = 2  # each holds the libraries that it has loaded
_LONGEST_REPLY_BYTES = 64 * 2**20


async def parse(
    resources: Resources,
    function: Callable[..., T],
    data: bytes,
    *,
    seconds: float = 30,
    **options: Any,
) -> T:
    """Run `function(data, **options)` in a subprocess. Raises `Unreadable`.

    The function is at the top of its module, and imports its libraries inside. Its options and
    its result are JSON.
    """
    request = {"module": function.__module__, "function": function.__name__, "options": options}
    reply = await resources.get(Parsers).ask(request, data, seconds)
    if "detail" in reply:
        log.info("%s failed: %s", function.__name__, reply["detail"])
    if "problem" in reply:
        raise Unreadable.load(reply["problem"])
    result: T = reply["result"]
    return result


class Parsers:
    def __init__(self, resources: Resources) -> None:
        self._shares = Shares(resources.store, most=4, spare=2)
        self._idle: dict[Process, asyncio.TimerHandle] = {}

    async def ask(self, request: dict[str, Any], data: bytes, seconds: float) -> dict[str, Any]:
        header = json.dumps({**request, "size": len(data), "seconds": seconds})
        async with self._shares.turn():
            process = self._take_idle() or await _start()
            try:
                async with asyncio.timeout(seconds):
                    reply = await _exchange(process, f"{header}\n".encode() + data)
            except BaseException as error:
                await _kill(process)
                if isinstance(error, TimeoutError):
                    raise Unreadable.of("cause_slow", value=f"{seconds:g}") from None
                raise
            loop = asyncio.get_running_loop()
            self._idle[process] = loop.call_later(_IDLE_SECONDS, self._dismiss, process)
            for oldest in list(self._idle)[:-_MOST_IDLE]:
                self._dismiss(oldest)
            return reply

    def _take_idle(self) -> Process | None:
        while self._idle:
            process, timer = self._idle.popitem()
            timer.cancel()
            if process.returncode is None:
                return process
        return None

    def _dismiss(self, process: Process) -> None:
        self._idle.pop(process).cancel()
        assert process.stdin is not None
        process.stdin.close()

    async def close(self) -> None:
        while process := self._take_idle():
            await _kill(process)


async def _start() -> Process:
    # None of our secrets, and no library's pool of threads to use up the memory limit.
    env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return await asyncio.create_subprocess_exec(
        *python_module("recado_tools.parsing.child"),
        env={**env, "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"},
        stdin=PIPE,
        stdout=PIPE,
        limit=_LONGEST_REPLY_BYTES,
        start_new_session=True,
    )


async def _exchange(process: Process, request: bytes) -> dict[str, Any]:
    assert process.stdin is not None and process.stdout is not None
    try:
        process.stdin.write(request)
        await process.stdin.drain()
        reply: dict[str, Any] = json.loads(await process.stdout.readuntil())
    except asyncio.LimitOverrunError:
        raise Unreadable.of("cause_much_text") from None
    except (ConnectionError, asyncio.IncompleteReadError):
        raise Unreadable.of("cause_parser_crash") from None
    return reply


async def _kill(process: Process) -> None:
    with contextlib.suppress(ProcessLookupError):  # it has ended already
        process.kill()
    await process.communicate()
