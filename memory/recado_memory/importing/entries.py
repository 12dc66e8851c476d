"""What every format is read into."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from recado_memory.memory import MemoryKind

LONGEST_TEXT = 200_000
_LATEST = 32_503_680_000  # the year 3000
_MILLISECONDS_FROM = 1e11


class NotImportable(Exception):
    """A whole file cannot be read. The message says why."""


@dataclass(frozen=True)
class ImportedEntry:
    id: str
    text: str
    thread: str
    speaker: str = ""
    at: float | None = None
    topic: str = ""
    answer: str = ""
    kind: MemoryKind = MemoryKind.EPISODE
    untrusted: bool = True  # unless the format shows that the person wrote it
    dated_by_file: bool = False  # then the time is no part of what makes it the same entry


@dataclass(frozen=True)
class Bad:
    """One line or message that cannot be read. The rest can."""

    where: str
    why: str


def time_of(given: object, zone: tzinfo) -> float | None:
    """Read a time from ISO 8601, in `zone` if it names none, or from Unix time.

    Raises `ValueError`.
    """
    if given is None or given == "":
        return None
    try:
        if isinstance(given, str) and not (len(given) > 8 and given.replace(".", "").isdecimal()):
            moment = datetime.fromisoformat(given.strip().upper())
            at = moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
        else:
            at = float(str(given))
            at = at / 1000 if at > _MILLISECONDS_FROM else at
    except (ValueError, OverflowError):
        at = -1
    if not 0 <= at < _LATEST:
        raise ValueError(f"“{str(given)[:40]}” is not a time such as 2025-03-01T09:30:00")
    return at
