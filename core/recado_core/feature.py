"""What a feature declares. Its `__init__.py` holds one `Feature`, and imports only core.

Workers also load its `tools`, `commands` and `jobs`. Its words are in `texts/LANGUAGE.toml`, and
its skills in `skills/`.
"""

import functools
import importlib
import importlib.util
import logging
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from recado_core.brief import BriefSection
from recado_core.console_pages import ConsolePage
from recado_core.handlers import Command, JobType
from recado_core.schedules.kinds import ScheduleKind
from recado_core.settings.fields import Section
from recado_core.storage.collection import Collection
from recado_core.storage.declared import Data, WorkspaceFolder

log = logging.getLogger(__name__)

ENTRY_POINTS = "recado.features"


@dataclass(frozen=True)
class Feature:
    name: str
    about: str  # for the model, it describes the family of tools with the feature's name
    settings: type[Section] | None = None
    data: Sequence[Data | Collection[Any]] = ()
    folders: Sequence[WorkspaceFolder] = ()
    commands: Sequence[Command] = ()
    jobs: Sequence[JobType[Any]] = ()
    schedule_kinds: Sequence[ScheduleKind] = ()
    brief: Sequence[BriefSection] = ()
    pages: Sequence[ConsolePage] = ()

    @property
    def declared(self) -> list[Data]:
        return [one if isinstance(one, Data) else one.declared for one in self.data]


@functools.cache
def packages() -> dict[str, Feature]:
    """By the name of its package. An entry point names one feature, or a package of them.

    Ours are found in the same way, and come first.
    """
    found: dict[str, Feature] = {}
    points = metadata.entry_points(group=ENTRY_POINTS)
    for point in sorted(points, key=lambda one: (not is_ours(one.module), one.name)):
        try:
            for package in _with_features(point.load()):
                _refuse_taken_names(package.FEATURE, list(found.values()))
                found[package.__name__] = package.FEATURE
        except Exception:
            if is_ours(point.module):
                raise
            log.exception("The feature %s could not be loaded", point.value)
    return found


def features() -> list[Feature]:
    return list(packages().values())


def folders() -> list[Path]:
    return [Path(sys.modules[package].__path__[0]) for package in packages()]


def is_ours(module: str) -> bool:
    """A fault in our own code is raised. One in another package only leaves that out."""
    return module.partition(".")[0] in ("recado_features", "recado_tools", "recado_workers")


def modules(package: str, *names: str) -> Iterator[ModuleType]:
    """Import those of `names` that the package has. Each is a module, or a folder of them."""
    for name in names:
        if importlib.util.find_spec(f"{package}.{name}"):
            yield (module := importlib.import_module(f"{package}.{name}"))
            yield from _inside(module)


def _inside(package: ModuleType) -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(getattr(package, "__path__", []), f"{package.__name__}."):
        yield importlib.import_module(found.name)


def _with_features(package: ModuleType) -> Iterator[ModuleType]:
    return iter([package]) if hasattr(package, "FEATURE") else _inside(package)


def _refuse_taken_names(new: Feature, others: list[Feature]) -> None:
    def names(one: Feature) -> set[str]:
        parts = {"command": one.commands, "job": one.jobs, "kind of schedule": one.schedule_kinds}
        named: dict[str, Sequence[Any]] = {"feature": [one], "data": one.data, **parts}
        named["section of the brief"] = one.brief
        named["page"] = one.pages
        return {f"the {what} {each.name}" for what, some in named.items() for each in some}

    if taken := names(new) & {name for other in others for name in names(other)}:
        raise ValueError(f"another feature has {', '.join(sorted(taken))}")
