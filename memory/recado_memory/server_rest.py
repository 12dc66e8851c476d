"""The embedded Chroma is stopped while no one uses it, and started by the next use.

Any process may use it and any command may supervise it, so they agree through two files: one is
touched by every use, and the other is there from when it is stopped until it answers again.
"""

import contextlib
import time
from dataclasses import dataclass
from pathlib import Path

from recado_memory import server

IDLE_SECONDS = 60  # longer than any call may take


@dataclass(frozen=True)
class Rest:
    home: Path

    @property
    def _used(self) -> Path:
        return server.folder(self.home) / "used"

    @property
    def _stopped(self) -> Path:
        return server.folder(self.home) / "resting"

    def note_use(self) -> None:
        with contextlib.suppress(FileNotFoundError):  # a lost folder is noticed by the tally
            self._used.touch()

    def used_at(self) -> float:
        with contextlib.suppress(FileNotFoundError):
            return self._used.stat().st_mtime
        return time.time()

    def is_due(self) -> bool:
        return time.time() - self.used_at() > IDLE_SECONDS

    def note_stopped(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._stopped.write_text(self._files())

    def was_stopped(self) -> bool:
        return self._stopped.exists()

    def end(self) -> None:
        self._stopped.unlink(missing_ok=True)

    def is_undisturbed(self) -> bool:
        """It is resting, and its files are as it left them, so it holds what it held."""
        with contextlib.suppress(FileNotFoundError):
            return self.is_due() and self._stopped.read_text() == self._files()
        return False

    def _files(self) -> str:
        found = {file: file.stat() for file in sorted(server.database(self.home).parent.rglob("*"))}
        return "\n".join(
            f"{file.name} {state.st_ino} {state.st_size} {state.st_mtime_ns}"
            for file, state in found.items()
        )
