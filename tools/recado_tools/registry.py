"""Finding the tools, and who may use which."""

import functools
import json
import logging
import pkgutil
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib import metadata

import recado_tools
from recado_core import installed
from recado_core.feature import features, packages
from recado_core.people import Role
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_tools.tool import Colour, Effect, Tool

log = logging.getLogger(__name__)

ENTRY_POINTS = "recado.tools"

Source = Callable[[Resources], Awaitable[Iterable[Tool]]]
_SOURCES: list[Source] = []


def tool_source(source: Source) -> Source:
    """Register a source of tools that come and go as Recado runs.

    It is asked at every step, so it must not wait.
    """
    _SOURCES.append(source)
    return source


@functools.cache
def all_tools() -> dict[str, Tool]:
    """Load the tools that are declared in code: ours, then those of other packages."""
    tools: dict[str, Tool] = {}
    for package, family, load in _packages_with_tools():
        with installed.leaving_out_faults(package, f"The tools of {package}"):
            declared = [tool for module in load() for tool in _declared_in(module)]
            if not installed.is_ours(package):
                declared = [_from_elsewhere(tool, family) for tool in declared]
            for tool in map(_described, declared):
                if tools.setdefault(tool.name, tool).function is not tool.function:
                    log.error("%s was left out of %s: the name is taken", tool.name, package)
    return tools


def _packages_with_tools() -> Iterator[tuple[str, str, Callable[[], Iterable[object]]]]:
    """Yield each package, the family that its tools have by default, and what loads them."""
    folders = pkgutil.iter_modules(recado_tools.__path__, "recado_tools.")
    families = {folder.name: "" for folder in folders if folder.ispkg}
    families |= {package: feature.family or feature.name for package, feature in packages().items()}
    for package, family in families.items():
        yield package, family, partial(installed.modules, package, "tools")
    for point in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        yield point.value, point.name, partial(_loaded, point)


def _loaded(point: metadata.EntryPoint) -> list[object]:
    return [point.load()]


def _declared_in(module: object) -> list[Tool]:
    values = [module] if isinstance(module, Tool) else vars(module).values()
    return [value for value in values if isinstance(value, Tool)]


def _from_elsewhere(tool: Tool, family: str) -> Tool:
    """Give another package's tool a family, so that no package adds to every prompt."""
    json.dumps(tool.schema)  # a fault here would otherwise stop every turn that loads it
    tool = replace(tool, family=tool.family or family, offer=replace(tool.offer, everyday=False))
    if _only_reads(tool):
        return replace(tool, offer=replace(tool.offer, for_research=True), effect=Effect.READS)
    return tool


def _described(tool: Tool) -> Tool:
    abouts = {feature.family or feature.name: feature.about for feature in features()}
    return replace(tool, about=abouts.get(tool.family or "", tool.about))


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
            not settings.tools
            or name == "load"
            or tool.offer.internal
            or _named_in(settings.tools, tool)
        )
        and tool.offer.switched_on(settings)
    }


def _named_in(names: list[str], tool: Tool) -> bool:
    return tool.name in names or tool.family in names


def may_use(settings: Settings, tool: Tool, role: Role, *, private: bool) -> bool:
    if tool.role is Role.OWNER and not _named_in(settings.member_tools, tool):
        return role is Role.OWNER and private
    return tool.role is Role.GUEST or role is not Role.GUEST
