"""A process for one piece of speech work. It ends with that, and its memory goes with it."""

import asyncio
import json
import logging
import os
from asyncio.subprocess import PIPE
from typing import Any

from recado_core.errors import Unreadable
from recado_core.process import children
from recado_core.process.resources import Resources
from recado_tools.shares import Shares

log = logging.getLogger(__name__)


class Turns(Shares):
    """Two at once, and never both for one audience: each holds a model."""

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources.store, most=2, spare=1)

    async def close(self) -> None:
        """Do nothing: each process ends with its own call."""


async def run(module: str, arguments: list[str], data: bytes, seconds: float, who: str) -> Any:
    """Run a speech module in a process.

    Its last line is JSON, with a `result` or a `problem`. Raises `Unreadable`, naming `who`.
    """
    ours = [name for name in os.environ if name.startswith("RECADO_") or name.endswith("_API_KEY")]
    env = {name: value for name, value in os.environ.items() if name not in ours}
    quiet = ("HF_HUB_DISABLE_PROGRESS_BARS", "HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY")
    child = await children.spawn(
        children.python_module(f"recado_tools.speech.{module}", *arguments),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=env | dict.fromkeys(quiet, "1"),
    )
    try:
        said, complaints = await asyncio.wait_for(child.communicate(data), seconds)
    except TimeoutError:
        raise Unreadable.of("cause_too_slow", cause=who, value=f"{seconds:g}") from None
    finally:
        await children.end(child, grace=1)
    if child.returncode:
        log.error("%s failed: %s", module, complaints.decode(errors="replace")[-1000:])
        raise Unreadable.of("cause_crashed", cause=who)
    reply = json.loads(said.splitlines()[-1])
    if "detail" in reply:
        log.warning("%s reports: %s", module, reply["detail"])
    if "problem" in reply:
        raise Unreadable.load(reply["problem"])
    return reply["result"]
