"""The catalogue of the bot's own messages: one TOML file for each subject, in this folder."""

import functools
import tomllib
from importlib import resources
from typing import Any

from recado_core.markdown import Markdown, literal

LANGUAGES = ("en", "es")


@functools.cache
def catalogue() -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for file in resources.files(__name__).iterdir():
        if file.name.endswith(".toml"):
            found = tomllib.loads(file.read_text(encoding="utf-8"))
            if repeated := entries.keys() & found.keys():
                raise ValueError(f"{file.name} defines {sorted(repeated)} again")
            entries |= found
    return entries


def label(key: str, language: str, /, **values: object) -> str:
    """Plain text, for buttons and menus."""
    entry = catalogue()[key]
    template: str = entry.get(language, entry["en"])
    return template.format(**values)


def text(key: str, language: str, /, **values: object) -> Markdown:
    """A message. Values are shown literally, unless they are `Markdown`."""
    escaped = {k: v if isinstance(v, Markdown) else literal(str(v)) for k, v in values.items()}
    return Markdown(label(key, language, **escaped))


def commands(*, owner: bool = True, private: bool = True) -> list[str]:
    """Chat commands in menu order. A command exists by having a `command_NAME` entry."""
    found = [
        (entry["order"], key.removeprefix("command_"))
        for key, entry in catalogue().items()
        if key.startswith("command_")
        and (owner or not entry.get("owners_only"))
        and (private or not entry.get("private_only"))
    ]
    return [name for _, name in sorted(found)]
