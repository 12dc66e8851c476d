"""Finding the tools, and who may use which."""

import functools
import json
import logging
import pkgutil
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from importlib import metadata

import recado_tools
from recado_core.feature import Feature, is_ours, modules, packages
from recado_core.identity.people import Role
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_tools.tool import Colour, Effect, Tool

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
    folders = pkgutil.iter_modules(recado_tools.__path__, "recado_tools.")
    general = {folder.name: None for folder in folders if folder.ispkg}
    tools: dict[str, Tool] = {}

    def add(found: list[Tool], source: str) -> None:
        for tool in found:
            if tools.setdefault(tool.name, tool).function is not tool.function:
                log.error("%s was left out of %s: the name is taken", tool.name, source)

    for package, feature in (general | packages()).items():
        add(_of_package(package, feature), package)
    for point in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda one: one.name):
        add(_added_by(point), point.value)
    return tools


def _of_package(package: str, feature: Feature | None) -> list[Tool]:
    try:
        found = [tool for module in modules(package, "tools") for tool in _declared_in(module)]
    except Exception:
        if is_ours(package):
            raise
        log.exception("The tools of %s could not be loaded", package)
        return []
    if feature and not is_ours(package):  # so that no package adds to every prompt
        found = [
            replace(tool, family=tool.family or feature.name, everyday=False) for tool in found
        ]
    abouts = {one.name: one.about for one in packages().values()}
    return [replace(tool, about=abouts.get(tool.family or "", "")) for tool in found]


def _declared_in(module: object) -> list[Tool]:
    values = [module] if isinstance(module, Tool) else vars(module).values()
    return [value for value in values if isinstance(value, Tool)]


def _added_by(point: metadata.EntryPoint) -> list[Tool]:
    """Each has a family, so that no package adds to every prompt."""
    try:
        declared = _declared_in(point.load())
        tools = [replace(t, family=t.family or point.name, everyday=False) for t in declared]
        for tool in tools:
            json.dumps(tool.schema)  # a fault here would otherwise stop every turn that loads it
    except Exception:
        log.exception("The tools of %s could not be loaded", point.value)
        return []
    return [
        replace(tool, for_research=True, effect=Effect.READS) if _only_reads(tool) else tool
        for tool in tools
    ]


def _only_reads(tool: Tool) -> bool:
    return tool.colour is Colour.GREEN and tool.safe_to_repeat and bool(tool.marks)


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
        and tool.switched_on(settings)
    }


def _named_in(names: list[str], tool: Tool) -> bool:
    return tool.name in names or tool.family in names


def may_use(settings: Settings, tool: Tool, role: Role, *, private: bool) -> bool:
    if tool.role is Role.OWNER and not _named_in(settings.member_tools, tool):
        return role is Role.OWNER and private
    return tool.role is Role.GUEST or role is not Role.GUEST
