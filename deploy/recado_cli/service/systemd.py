"""A unit of the user's own systemd, which needs no root."""

import getpass
import os
import shutil
import subprocess

import platformdirs

from recado_cli import programs
from recado_cli.service.manager import STOP_SECONDS, Launch
from recado_core.errors import SetupError
from recado_core.storage import atomic

_UNIT = """\
# Written by `recado service install`, which replaces it. Settings go in .env.
[Unit]
Description=Recado
StartLimitIntervalSec=0

[Service]
WorkingDirectory={folder}
Environment={variables}
ExecStart="{program}" run
Restart=always
RestartSec=5
# Only the supervisor is told to stop. It ends the workers first, and Redis last.
KillMode=mixed
TimeoutStopSec={stop_seconds}
# A command that runs out of memory must not take the service with it.
OOMPolicy=continue
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


class Systemd:
    name = "systemd"
    log_command = "journalctl --user -u recado -f"

    def __init__(self) -> None:
        self.file = platformdirs.user_config_path("systemd") / "user" / "recado.service"

    def is_running(self) -> bool:
        asking = ["systemctl", "show", "--property=Version"]
        return bool(shutil.which("systemctl")) and _succeeds(*asking)

    def install(self, launch: Launch) -> str:
        unit, is_new = _unit(launch), not self.file.exists()
        # Without lingering, a user's services run only while that user is logged in.
        linger = ["loginctl", "enable-linger", getpass.getuser()]
        lingers = bool(shutil.which("loginctl")) and _succeeds(*linger)
        atomic.write(self.file, unit.encode())
        try:
            _systemctl("daemon-reload")
            _systemctl("enable", self.file.name)
            _systemctl("restart", self.file.name)
        except SetupError:
            if is_new:
                self.file.unlink()
            raise
        if lingers:
            return "Recado is started as a service, and will start at every boot."
        return (
            "Recado is started as a service, but only for while you are logged in. "
            f"To start it at boot, run: sudo {' '.join(linger)}"
        )

    def remove(self) -> None:
        _systemctl("disable", "--now", self.file.name)
        self.file.unlink()
        _systemctl("daemon-reload")


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _systemctl(*arguments: str) -> None:
    # After `su`, nothing says where the user's systemd listens.
    env = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}", **os.environ}
    failure = f"`systemctl --user {' '.join(arguments)}` failed"
    programs.run("systemctl", "--user", *arguments, failure=failure, env=env)


def _unit(launch: Launch) -> str:
    variables = (f'"{name}={_escaped(value)}"' for name, value in launch.variables.items())
    return _UNIT.format(
        folder=_escaped(str(launch.folder)),
        variables=" ".join(variables),
        program=_escaped(str(launch.program)),
        stop_seconds=STOP_SECONDS,
    )


def _escaped(value: str) -> str:
    """Keep a value literal. A unit's lines share no way to write a quote or a backslash."""
    if not value.isprintable() or {*value} & {*'"\\'} or value != value.strip():
        raise SetupError(f"A systemd unit cannot hold {value!r}. Use a plainer path.")
    return value.replace("%", "%%")
