"""The embedded Redis's append-only file, after a power cut or worse."""

import logging
import mmap
import os
import re
import shutil
from pathlib import Path

from recado_core.errors import SetupError
from recado_core.settings import Settings
from recado_core.storage import backups, repairs

log = logging.getLogger(__name__)

_TOO_NEW = re.compile(rb"Can't handle RDB format version")
_REFUSALS = re.compile(
    rb"Bad file format|Unrecoverable error|Wrong signature|Wrong RDB checksum|Internal error in RDB"
    rb"|Error reading the RDB|Unexpected end of file|AOF manifest|log file .* doesn't exist"
)


class RedisFilesDamaged(SetupError):
    def __init__(self, settings: Settings) -> None:
        super().__init__(
            f"Redis's files in {folder(settings)} are damaged, and it will not start. Run `recado "
            "restore --force`, which keeps them and goes back to the latest backup, or name a "
            f"backup after it. The details are in {log_file(settings)}."
        )


def folder(settings: Settings) -> Path:
    return settings.home / "redis" / "appendonlydir"


def log_file(settings: Settings) -> Path:
    return settings.home / "redis" / "redis.log"


def logged(settings: Settings) -> bytes:
    return log_file(settings).read_bytes() if log_file(settings).exists() else b""


def are_valkeys(settings: Settings) -> bool:
    """Say whether Valkey wrote the files. Its first bytes name the server that made a snapshot."""
    for base in folder(settings).glob("*.base.rdb"):
        with base.open("rb") as file:
            if b"valkey" in file.read(64).lower():
                return True
    return False


def raise_if_refused(settings: Settings, logged_before: bytes) -> None:
    now = logged(settings)
    if not now.startswith(logged_before):
        return
    if _TOO_NEW.search(now, len(logged_before)):
        raise SetupError(
            f"Redis's files in {folder(settings)} are sound, but a newer server wrote them than "
            "the one here. Install that redis-server again. Nothing was changed."
        )
    if _REFUSALS.search(now, len(logged_before)):
        raise RedisFilesDamaged(settings)


def mend_the_end(settings: Settings) -> None:
    """Cut what follows the last line. Redis itself drops a command that is then incomplete.

    Only a write that was never confirmed can be there. Damage further in is left alone, since
    cutting there would drop all that came after it.
    """
    files = folder(settings).glob("*.incr.aof")
    last = max(files, key=lambda file: int(file.name.split(".")[-3]), default=None)
    if last is None or not (size := last.stat().st_size):
        return
    with last.open("r+b") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            whole = found + 2 if (found := content.rfind(b"\r\n")) >= 0 else 0
        if whole == size:
            return
        copy = backups.new_path(settings, backups.DAMAGED, f"-{last.name}")
        try:
            shutil.copyfile(last, copy)
        except OSError:
            copy.unlink(missing_ok=True)  # each try would leave another
            raise
        repairs.note(settings, repairs.Repair(size=size - whole, kept=str(copy)))
        file.truncate(whole)
        os.fsync(file.fileno())
    log.warning(
        "Redis's file had a broken end, as a power cut leaves. Repaired it by cutting %d bytes. "
        "A copy of it as it was is in %s",
        size - whole,
        copy,
    )
