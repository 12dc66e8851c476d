"""Finding the tools, and who may use which."""

import functools
import importlib
import json
import logging
import pkgutil
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from importlib import metadata

from recado_core.people import Role
from recado_core.resources import Resources
from recado_core.settings import Settings
from recado_tools import families
from recado_tools.tool import Tool

log = logging.getLogger(__name__)

ENTRY_POINTS = "recado.tools"

Source = Callable[[Resources], Awaitable[Iterable[Tool]]]
_SOURCES: list[Source] = []


def tool_source(source: Source) -> Source:
    """For tools that come and go as Recado runs. It is asked at every step, so it must not wait."""
    _SOURCES.append(source)
    return source


@functools.cache
def all_tools() -> dict[str, Tool]:
    """The tools that are declared in code: ours, then those of other packages."""
    modules = pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
    tools = {t.name: t for m in modules for t in _declared_in(importlib.import_module(m.name))}
    for point in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda one: one.name):
        for tool in _added_by(point):
            if tools.setdefault(tool.name, tool).function is not tool.function:
                log.error("%s was left out of %s: the name is taken", tool.name, point.value)
    return tools


def _declared_in(module: object) -> list[Tool]:
    values = [module] if isinstance(module, Tool) else vars(module).values()
    return [value for value in values if isinstance(value, Tool)]


def _added_by(point: metadata.EntryPoint) -> list[Tool]:
    """Each has a family, so that no package adds to every prompt."""
    try:
        tools = [replace(t, family=t.family or point.name) for t in _declared_in(point.load())]
        for tool in tools:
            json.dumps(tool.schema)  # a fault here would otherwise stop every turn that loads it
    except Exception:
        log.exception("The tools of %s could not be loaded", point.value)
        return []
    return tools


async def toolbox(resources: Resources) -> dict[str, Tool]:
    """The tools that exist and are switched on now."""
    settings, declared = resources.settings, all_tools()
    found = {tool.name: tool for source in _SOURCES for tool in await source(resources)}
    return {
        name: tool
        for name, tool in (declared | found | declared).items()  # ours come first, and win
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
