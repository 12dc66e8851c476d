"""A call in a person's words. Code writes them, from the real arguments."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from recado_core.text.catalogue import FALLBACK, entries, label
from recado_core.text.markdown import shorten, visible
from recado_core.transcript import ToolCall
from recado_tools.tool import Tool

_VALUE_CHARS = 60


def of_call(tools: Mapping[str, Tool], call: ToolCall, language: str) -> str:
    """Word a call that has not been checked, and may be nonsense."""
    if tool := tools.get(call.name):
        if (arguments := tool.parse(call)) is None:
            return _by_its_description(tool)
        return sentence(tool, arguments, language)
    return label("unknown_call", language)


def sentence(tool: Tool, arguments: dict[str, Any], language: str) -> str:
    """Word a call as one line of plain text, with no full stop."""
    if tool.asking.describe:
        return shorten(visible(tool.asking.describe(language, **arguments)), 200)
    if (key := f"call_{tool.name}") not in entries(FALLBACK):
        return _by_its_description(tool)
    shown = {name: re.sub(r"https?://(www\.)?", "", _plain(v)) for name, v in arguments.items()}
    return label(key, language, **{n: shorten(visible(v), _VALUE_CHARS) for n, v in shown.items()})


def in_full(arguments: Mapping[str, Any]) -> str:
    """Every argument, whole, for a card."""
    given = {name: _whole(value) for name, value in arguments.items() if value is not None}
    return "\n".join(
        f"{name.replace('_', ' ').capitalize()}: " + value.replace("\n", "\n  ")
        for name, value in given.items()
    )


def _by_its_description(tool: Tool) -> str:
    first = re.split(r"(?<=\w)[.:] ", tool.description, maxsplit=1)[0].rstrip(".")
    return shorten(visible(first or tool.name.replace("_", " ").capitalize()), 80)


def _plain(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    if isinstance(value, BaseModel):  # its last field is what it says; those before, where
        return _plain(list(dict(value).values())[-1])
    return "" if value is None else str(value)


def _whole(value: object) -> str:
    if isinstance(value, BaseModel | dict):
        return "\n" + in_full(dict(value))
    if isinstance(value, list | tuple):
        return "".join("\n- " + _whole(one).strip("\n").replace("\n", "\n  ") for one in value)
    return str(value)
