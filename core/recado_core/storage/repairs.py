"""Word of a repair to Redis's file. It is made while Redis is down, so it waits in a file."""

from pathlib import Path

from recado_core.settings import Settings
from recado_core.storage import atomic
from recado_core.storage.records import Record


class Repair(Record):
    size: int  # of what was cut
    kept: str  # where the copy is


def _file(settings: Settings) -> Path:
    return settings.home / "redis" / "repaired.json"


def note(settings: Settings, repair: Repair) -> None:
    atomic.write(_file(settings), repair.dump().encode())


def untold(settings: Settings) -> Repair | None:
    try:
        return Repair.load(_file(settings).read_bytes())
    except FileNotFoundError:
        return None


def note_told(settings: Settings) -> None:
    _file(settings).unlink(missing_ok=True)
