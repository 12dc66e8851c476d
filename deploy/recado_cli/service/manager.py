"""What Recado needs of a service manager."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

STOP_SECONDS = 90  # for running turns to finish, and Redis to close its files


@dataclass(frozen=True)
class Launch:
    """How `recado run` is started. It holds no secret, since other users may be able to read it."""

    program: Path
    folder: Path
    variables: dict[str, str]


class ServiceManager(Protocol):
    name: str
    file: Path  # that describes the service
    log_command: str

    def is_running(self) -> bool: ...

    def install(self, launch: Launch) -> str:
        """Start the service, or start it again, and say when it will start by itself."""

    def remove(self) -> None: ...
