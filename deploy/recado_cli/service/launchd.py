"""An agent of the user's own launchd, which needs no root."""

import os
import plistlib
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from recado_cli import programs
from recado_cli.service.manager import STOP_SECONDS, Launch
from recado_core.errors import SetupError
from recado_core.storage import atomic

_LABEL = "recado"


class Launchd:
    name = "launchd"

    def __init__(self) -> None:
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
        self._log = Path.home() / "Library" / "Logs" / "recado.log"
        self._domain = f"gui/{os.getuid()}"
        self.log_command = shlex.join(["tail", "-f", str(self._log)])

    def is_running(self) -> bool:
        return shutil.which("launchctl") is not None

    def install(self, launch: Launch) -> str:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": [str(launch.program), "run"],
            "WorkingDirectory": str(launch.folder),
            "EnvironmentVariables": launch.variables,
            "RunAtLoad": True,
            "KeepAlive": True,
            "ExitTimeOut": STOP_SECONDS,
            "Umask": 0o077,  # the log has the console's link
            "StandardOutPath": str(self._log),
            "StandardErrorPath": str(self._log),
        }
        self._stop()
        self._log.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(self.file, plistlib.dumps(agent))
        try:
            failure = "launchd did not start it. You must be logged in at this Mac's screen"
            programs.run("launchctl", "bootstrap", self._domain, self.file, failure=failure)
        except SetupError:
            self.file.unlink()
            raise
        return (
            "Recado is started as a service, and will start whenever you log in. "
            "To have it start at boot, switch on automatic login."
        )

    def remove(self) -> None:
        self._stop()
        self.file.unlink()

    def _stop(self) -> None:
        if not (self.file.exists() and self._is_loaded()):
            return
        # It may return before the service has ended, with a status that says so.
        self._launchctl("bootout")
        deadline = time.monotonic() + STOP_SECONDS
        while self._is_loaded():
            if time.monotonic() > deadline:
                raise SetupError(f"launchd did not stop {self._domain}/{_LABEL}.")
            time.sleep(0.5)

    def _is_loaded(self) -> bool:
        return self._launchctl("print") == 0

    def _launchctl(self, verb: str) -> int:
        command = ["launchctl", verb, f"{self._domain}/{_LABEL}"]
        return subprocess.run(command, capture_output=True, check=False).returncode
