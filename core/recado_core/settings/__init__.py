"""All settings, and how they are read."""

import difflib
import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError, model_validator

from recado_core import installed
from recado_core.errors import SetupError
from recado_core.settings.access import AccessSettings
from recado_core.settings.agent import AgentSettings
from recado_core.settings.apps import AppSettings
from recado_core.settings.browser import BrowserSettings
from recado_core.settings.budget import BudgetSettings
from recado_core.settings.console import ConsoleSettings
from recado_core.settings.envfile import read_env_file
from recado_core.settings.fields import Section
from recado_core.settings.gates import GateSettings
from recado_core.settings.mcp import McpSettings
from recado_core.settings.memory import MemorySettings
from recado_core.settings.models import ModelSettings
from recado_core.settings.speech import SpeechSettings
from recado_core.settings.storage import StorageSettings, default_home
from recado_core.settings.tools import ToolSettings
from recado_core.settings.web import WebSettings

PREFIX = "RECADO_"
_LOOPBACK = re.compile(
    r"(?i)^(\s*https?://(?:[^/@]*@)?)(?:127\.0\.0\.1|localhost|\[::1\])(?=[:/]|$)"
)
S = TypeVar("S", bound=Section)


class Settings(
    ModelSettings,
    BudgetSettings,
    AppSettings,
    AccessSettings,
    ToolSettings,
    GateSettings,
    WebSettings,
    MemorySettings,
    BrowserSettings,
    SpeechSettings,
    McpSettings,
    AgentSettings,
    StorageSettings,
    ConsoleSettings,
):
    """An instance also has each feature's settings. `section` gives those their type."""

    def __new__(cls, **_: object) -> "Settings":
        return object.__new__(with_features() if cls is Settings else cls)

    @model_validator(mode="before")
    @classmethod
    def _reach_the_host(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A container's loopback is its own, and nothing that a person set up runs there."""
        if not (alias := given.get("host_alias")):
            return given
        return given | {
            name: _LOOPBACK.sub(lambda found: found[1] + alias, value)
            for name, value in given.items()
            if isinstance(value, str) and name.endswith(("_api_base", "searxng_url"))
        }

    def section(self, kind: type[S]) -> S:
        assert isinstance(self, kind)
        return self

    @property
    def env_files(self) -> list[Path]:
        """The files that settings are read from, whether or not they exist."""
        return [Path.cwd() / ".env", self.home / ".env"]

    @property
    def mcp_file(self) -> Path:
        return self.mcp_config or self.home / "mcp.json"


def sections() -> list[type[Section]]:
    of_features = (feature.settings for feature in installed.declarations().values())
    return [*Settings.__bases__, *filter(None, of_features)]


@functools.cache
def with_features() -> type[Settings]:
    return type(
        "Settings", (Settings, *sections()[len(Settings.__bases__) :]), {"__module__": __name__}
    )


def load_settings() -> Settings:
    """Read the environment, then `.env` here, then `.env` in the home.

    The files' values are put in the environment, where providers' libraries look for their keys.
    """
    _export(Path.cwd() / ".env")
    _export(Path(os.environ.get("RECADO_HOME") or default_home()).expanduser() / ".env")
    try:
        return Settings()
    except ValidationError as error:
        raise SetupError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """Write one line for each wrong setting.

    Pydantic's own text would show the value, maybe a secret.
    """
    lines = []
    for problem in error.errors():
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
        if problem["type"] == "bool_parsing":
            reason = "must be true or false"
        name = f"{PREFIX}{str(problem['loc'][0]).upper()}: " if problem["loc"] else ""
        lines.append(f"{name}{reason.partition(', unable to')[0]}")
    return "\n".join(lines)


def unknown_names(names: Iterable[str]) -> list[str]:
    """A warning for each `RECADO_` name that is no setting."""
    known = [PREFIX + field.upper() for field in with_features().model_fields]
    warnings = []
    for name in sorted(n for n in names if n.startswith(PREFIX) and n.upper() not in known):
        near = difflib.get_close_matches(name, known, n=1, cutoff=0.75)
        hint = f"Did you mean {near[0]}?" if near else "docs/settings.md lists them."
        warnings.append(f"{name} is not a setting, and is ignored. {hint}")
    return warnings


def _export(path: Path) -> None:
    for name, value in read_env_file(path).items():
        if value and not os.environ.get(name):
            os.environ[name] = value
