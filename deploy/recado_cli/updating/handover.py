"""How `recado update` asks the `recado run` that is running to switch, and hears what came of it."""

import asyncio
import contextlib
import logging
from pathlib import Path

from pydantic import ValidationError

from recado_cli import folders, locks
from recado_core.errors import SetupError
from recado_core.settings import Settings
from recado_core.storage import atomic
from recado_core.storage.records import Record

log = logging.getLogger(__name__)

FOLDER = "updating"  # in the home. It also holds the update's copies of the data
_REQUEST, _ANSWER = "request.json", "answer.txt"


class SwitchRequest(Record):
    release: str  # its folder
    migrates: bool


def folder(settings: Settings) -> Path:
    return settings.home / FOLDER


def is_under_way(settings: Settings) -> bool:
    return locks.is_held(locks.of_switch(settings))


def clear(settings: Settings) -> None:
    folders.remove(folder(settings))


async def ask(settings: Settings, request: SwitchRequest) -> None:
    """Have the switch made. Raises `SetupError`, with the reason, if it was not."""
    atomic.write(folder(settings) / _REQUEST, request.dump().encode())
    answered = folder(settings) / _ANSWER
    while locks.is_held(locks.of_run(settings)) and not answered.exists():
        await asyncio.sleep(0.2)
    if not answered.exists():
        raise SetupError("Recado was stopped before it had switched. Run this again.")
    if failure := answered.read_text(encoding="utf-8"):
        raise SetupError(failure)


async def next_request(settings: Settings, stop: asyncio.Event) -> SwitchRequest | None:
    """Wait for a request, or for `stop`. What a killed update left is removed meanwhile."""
    while not stop.is_set():
        try:
            if folder(settings).exists() and (request := await asyncio.to_thread(_take, settings)):
                return request
        except (OSError, ValidationError) as error:  # Recado must go on
            log.warning("Cannot use %s: %s", folder(settings), error)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 1)
    return None


def _take(settings: Settings) -> SwitchRequest | None:
    if not locks.is_held(locks.of_update(settings)):
        clear(settings)
    if not (file := folder(settings) / _REQUEST).exists():
        return None
    written = file.read_text(encoding="utf-8")
    file.unlink()
    return SwitchRequest.load(written)


def answer(settings: Settings, failure: str = "") -> None:
    atomic.write(folder(settings) / _ANSWER, failure.encode(errors="replace"))
