"""Finding the tools, and who may use which."""

import functools
import importlib
import pkgutil
from collections.abc import Awaitable, Callable, Iterable

from recado_core.people import Role
from recado_core.resources import Resources
from recado_core.settings import Settings
from recado_tools import families
from recado_tools.tool import Tool

Source = Callable[[Resources], Awaitable[Iterable[Tool]]]
_SOURCES: list[Source] = []


def tool_source(source: Source) -> Source:
    """For tools that come and go as Recado runs. It is asked at every step, so it must not wait."""
    _SOURCES.append(source)
    return source


@functools.cache
def all_tools() -> dict[str, Tool]:
    """The tools that are declared in code."""
    modules = pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
    return {
        value.name: value
        for module in modules
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, Tool)
    }


async def toolbox(resources: Resources) -> dict[str, Tool]:
    """The tools that exist and are switched on now."""
    settings, declared = resources.settings, all_tools()
    found = {tool.name: tool for source in _SOURCES for tool in await source(resources)}
    return {
        name: tool
        for name, tool in (found | declared).items()
        if (
            not settings.tools or name == "load" or tool.internal or _named_in(settings.tools, tool)
        )
        and (name != "delete_file" or settings.enable_delete)
    }


def _named_in(names: list[str], tool: Tool) -> bool:
    return tool.name in names or tool.family in names


def may_use(settings: Settings, tool: Tool, role: Role, *, private: bool) -> bool:
    if tool.role is Role.OWNER and not _named_in(settings.member_tools, tool):
        return role is Role.OWNER and private
    return tool.role is Role.GUEST or role is not Role.GUEST
