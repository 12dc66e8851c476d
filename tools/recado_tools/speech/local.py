"""Running the local transcriber. Its process ends with each recording, and its memory with it."""

import asyncio
import importlib.util
import json
import logging
import os
from asyncio.subprocess import PIPE

from recado_core.process import children
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_tools.parsing.errors import Unreadable

log = logging.getLogger(__name__)

_DOWNLOAD_SECONDS = 1800


def installed() -> bool:
    return importlib.util.find_spec("faster_whisper") is not None


class _OneAtATime(asyncio.Lock):
    def __init__(self, _: Resources) -> None:
        super().__init__()

    async def close(self) -> None:
        """Each process ends with its own call."""


async def download(settings: Settings) -> str:
    """The model's folder, fetched if it is not there. Raises `Unreadable`."""
    return await _run(settings, "fetch", b"", _DOWNLOAD_SECONDS)


async def transcribe(resources: Resources, recording: bytes) -> str:
    """Raises `Unreadable`."""
    settings = resources.settings
    if not installed():
        raise Unreadable(
            "no transcriber is installed; my owner can add the voice extra, or set RECADO_TRANSCRIBER"
        )
    async with resources.get(_OneAtATime):
        return await _run(settings, "hear", recording, 600 + settings.max_voice_minutes * 120)


async def _run(settings: Settings, task: str, data: bytes, seconds: float) -> str:
    arguments = (settings.whisper_model, str(settings.cache_dir), f"{settings.max_voice_minutes:g}")
    ours = [name for name in os.environ if name.startswith("RECADO_") or name.endswith("_API_KEY")]
    env = {name: value for name, value in os.environ.items() if name not in ours}
    quiet = ("HF_HUB_DISABLE_PROGRESS_BARS", "HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY")
    child = await children.spawn(
        children.python_module("recado_tools.speech.whisper", task, *arguments),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=env | dict.fromkeys(quiet, "1"),
    )
    try:
        said, complaints = await asyncio.wait_for(child.communicate(data), seconds)
    except TimeoutError:
        raise Unreadable(f"the transcriber took more than {seconds:g} s") from None
    finally:
        await children.end(child, grace=1)
    if child.returncode:
        log.error("The transcriber failed: %s", complaints.decode(errors="replace")[-1000:])
        raise Unreadable("the transcriber failed; the cause is in the log")
    reply = json.loads(said.splitlines()[-1])
    if "detail" in reply:
        log.warning("The transcriber reports: %s", reply["detail"])
    if "problem" in reply:
        raise Unreadable(reply["problem"])
    return str(reply["result"])
