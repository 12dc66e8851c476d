"""Recado as a service of the present user: systemd's on Linux, and launchd's on a Mac."""

import os
import sys
from pathlib import Path

from recado_cli import locks
from recado_cli.service.launchd import Launchd
from recado_cli.service.manager import Launch, ServiceManager
from recado_cli.service.systemd import Systemd
from recado_cli.stores import make_folders
from recado_core.errors import SetupError
from recado_core.process import program
from recado_core.settings import PREFIX, Settings
from recado_core.settings.envfile import read_env_file


def manager() -> ServiceManager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def is_installed() -> bool:
    return manager().file.exists()


def install(settings: Settings) -> str:
    """Install the service or replace it, start it, and say what was done. Raises `SetupError`."""
    if os.geteuid() == 0 and "SUDO_USER" in os.environ:
        raise SetupError("Run this without sudo. The service runs as you, with your data.")
    if not (chosen := manager()).is_running():
        raise SetupError(f"{chosen.name} is not running here, so there can be no service.")
    make_folders(settings)
    if locks.is_held(locks.of_run(settings)) and not is_installed():
        raise SetupError("Recado is already running with this home. Stop it first.")
    launch = _launch(settings)
    lines = [
        chosen.install(launch),
        f"To see whether it works: {program.command('health')}",
        f"Its log: {chosen.log_command}",
        f"A link to the console: {program.command('console', '--link')}",
    ]
    if not settings.model:
        lines.append(f"It cannot answer until a model is set: {program.command('init')}")
    if missing := _only_in_the_environment(settings, launch):
        lines.append(
            f"The service does not have these from your shell: {', '.join(missing)}. "
            f"Put them in {launch.folder / '.env'}, and run this again."
        )
    return "\n".join(lines)


def remove() -> str:
    if not is_installed():
        return "No service is installed for this user."
    manager().remove()
    return "The service is stopped and removed. Your data and settings are as they were."


def _launch(settings: Settings) -> Launch:
    """Describe a start that finds the same files and programs as this command did."""
    return Launch(
        program=program.path(),
        folder=Path.cwd() if Path(".env").is_file() else settings.home,
        variables={
            "RECADO_HOME": str(settings.home),
            "RECADO_CACHE_DIR": str(settings.cache_dir),
            "PATH": os.environ.get("PATH", os.defpath),
        },
    )


def _only_in_the_environment(settings: Settings, launch: Launch) -> list[str]:
    here, at_home = (read_env_file(file) for file in settings.env_files)
    known = at_home | {name: value for name, value in here.items() if value}
    return sorted(
        name
        for name, value in os.environ.items()
        if name.startswith(PREFIX) or name.endswith("_API_KEY")
        if value and name not in launch.variables and known.get(name) != value
    )
