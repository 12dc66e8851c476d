"""Running the local transcriber. Its process ends with each recording, and its memory with it."""

import re
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.extras import VOICE
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.text.catalogue import Phrase
from recado_tools.speech.running import Turns, run

_DOWNLOAD_SECONDS = 1800


def folder_of(model: str, cache: Path) -> Path:
    """Name a model's folder, which exists once it has been fetched."""
    if (given := Path(model).expanduser()).joinpath("model.bin").is_file():
        return given
    return cache / "whisper" / re.sub(r"[^\w-]", "_", model)


def must_fetch(settings: Settings) -> bool:
    return VOICE.is_installed and not folder_of(settings.whisper_model, settings.cache_dir).exists()


async def download(settings: Settings) -> str:
    """The model's folder, fetched if it is not there. Raises `Unreadable`."""
    return await _run(settings, "fetch", b"", _DOWNLOAD_SECONDS)


async def transcribe(resources: Resources, recording: bytes) -> str:
    """Transcribe a recording on this machine. Raises `Unreadable`."""
    settings = resources.settings
    if not VOICE.is_installed:
        raise Unreadable.of("cause_no_transcriber")
    async with resources.get(Turns).turn():
        return await _run(settings, "hear", recording, 600 + settings.max_voice_minutes * 120)


async def _run(settings: Settings, task: str, data: bytes, seconds: float) -> str:
    arguments = (settings.whisper_model, str(settings.cache_dir), f"{settings.max_voice_minutes:g}")
    return str(await run("whisper", [task, *arguments], data, seconds, Phrase("cause_transcriber")))
