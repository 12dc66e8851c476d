"""Adding an extra to this copy of Recado, and saying how a copy that is no clone is updated."""

import importlib.util
import json
import shlex
import sys
from importlib import invalidate_caches, metadata
from pathlib import Path
from typing import Any

from recado_cli import programs
from recado_core.errors import SetupError
from recado_core.extras import EXTRAS, Extra
from recado_core.process import program


def add(extra: Extra) -> None:
    """Install an extra. A Recado that is running finds it by itself. Raises `SetupError`."""
    if program.is_in_an_image():
        raise SetupError(f"An image cannot change itself. On its host, run: {extra.command}")
    if root := program.checkout():
        command = ["make", "-s", "-C", str(root), "install", f"EXTRAS={extra.name}"]
    else:
        command = [*_pip_install(), *_requirements(extra)]
    programs.run(*command, failure=f"{extra.title} was not installed")
    invalidate_caches()


def _requirements(extra: Extra) -> list[str]:
    marked = (line.partition(";") for line in metadata.requires("recado") or ())
    return [name.strip() for name, _, marker in marked if f"extra == '{extra.name}'" in marker]


def _pip_install() -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    if (Path(sys.prefix) / "pipx_metadata.json").exists():
        return ["pipx", "runpip", Path(sys.prefix).name, "install"]
    uv = [sys.executable, "-m", "uv"] if importlib.util.find_spec("uv") else ["uv"]
    return [*uv, "pip", "install", "--python", sys.executable]


def installed_extras() -> list[str]:
    return [name for name, extra in EXTRAS.items() if extra.is_installed]


def source_of(package: metadata.Distribution) -> str | None:
    """Give the URL that a package was installed from, as pip takes it, unless that was an index."""
    noted: dict[str, Any] = json.loads(package.read_text("direct_url.json") or "{}")
    url: str | None = noted.get("url")
    if vcs := noted.get("vcs_info"):
        revision = vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}@{revision}" if revision else f"{vcs['vcs']}+{url}"
    return f"{url}#subdirectory={noted['subdirectory']}" if "subdirectory" in noted else url


def how_to_update() -> str:
    """Name the command that updates a copy which `recado update` cannot."""
    if program.is_in_an_image():
        return (
            "This is a container's image. In the clone on its host, run:\n"
            "    docker compose down && git pull && docker compose up -d --build"
        )
    if root := program.checkout():
        command = f"make -C {shlex.quote(str(root))} install"
        what = "This copy is no git clone. Put the new release's files in its place"
    else:
        command, what = _reinstall(), "This copy is a package, and no clone"
    return f"{what}. Run `recado backup`, stop Recado, and start it again after:\n    {command}"


def _reinstall() -> str:
    source = source_of(metadata.distribution("recado"))
    if source is None or source.endswith(".whl"):
        source = "file:///PATH/TO/THE/NEW.whl"
    extras = ",".join(installed_extras())
    wanted = f"recado[{extras}] @ {source}" if extras else f"recado @ {source}"
    if (Path(sys.prefix) / "uv-receipt.toml").exists():
        return shlex.join(["uv", "tool", "install", "--reinstall", wanted])
    if (Path(sys.prefix) / "pipx_metadata.json").exists():
        return shlex.join(["pipx", "install", "--force", wanted])
    return shlex.join([*_pip_install(), "--upgrade", wanted])
