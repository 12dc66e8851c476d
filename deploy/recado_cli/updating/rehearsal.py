"""Trying a release on a copy of the data, where it can reach no one."""

import os
import socket
from pathlib import Path

from recado_cli import programs
from recado_cli.stores import running_stores
from recado_cli.updating.release import Release
from recado_core.process import children
from recado_core.settings import PREFIX, Settings
from recado_core.storage import formats

# No app's token, model, key, MCP server or outside store is among them.
_SETTINGS_KEPT = ("RECADO_OWNERS", "RECADO_ALLOW", "RECADO_TIMEZONE")


async def rehearse(release: Release, settings: Settings, backup: Path, home: Path) -> bool:
    """Restore a backup into an empty `home`, and have the release migrate it and start on it.

    Returns whether the release changes the data's format. Raises `SetupError`.
    """
    home.mkdir()
    apart = {"env": _environment(settings, home), "cwd": home}
    restore = children.python_module("recado_cli", "restore", str(backup))
    await programs.run_as_child(*restore, failure="The data could not be copied", **apart)
    await programs.run_as_child(
        release.command, "migrate", failure="The new release could not migrate the data", **apart
    )
    await programs.run_as_child(
        release.command, "run", "--trial", failure="The new release did not start", **apart
    )
    of_the_copy = settings.model_copy(update={"home": home, "redis_url": None})
    async with running_stores(of_the_copy, as_it_is=True) as store:
        return bool(await store.redis.get(formats.KEY) != str(formats.CURRENT))


def _environment(settings: Settings, home: Path) -> dict[str, str]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _SETTINGS_KEPT or not (name.startswith(PREFIX) or name.endswith("_API_KEY"))
    }
    return inherited | {
        "RECADO_HOME": str(home),
        "RECADO_CACHE_DIR": str(settings.cache_dir),
        "RECADO_CONSOLE_PORT": str(port),
        "RECADO_EMBEDDER": "none",  # or it would index every memory again
        "RECADO_LOG_LEVEL": "warning",
    }
