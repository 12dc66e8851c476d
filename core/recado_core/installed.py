"""Finding the installed features and their modules.

It knows nothing of what a `Feature` holds, so the settings and the texts can use it too.
"""

import contextlib
import functools
import importlib
import importlib.util
import logging
import pkgutil
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

log = logging.getLogger(__name__)

ENTRY_POINTS = "recado.features"


@functools.cache
def declarations() -> dict[str, Any]:
    """Load each `Feature`, by the name of its package. Ours come first.

    An entry point names one feature, or a package of them.
    """
    loaded: dict[str, Any] = {}
    points = metadata.entry_points(group=ENTRY_POINTS)
    for point in sorted(points, key=lambda point: (not is_ours(point.module), point.name)):
        with leaving_out_faults(point.module, f"The feature {point.value}"):
            named = point.load()
            for package in [named] if hasattr(named, "FEATURE") else _inside(named):
                package.FEATURE.check_beside(loaded.values())
                loaded[package.__name__] = package.FEATURE
    return loaded


def folders() -> list[Path]:
    return [Path(sys.modules[package].__path__[0]) for package in declarations()]


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("recado_features", "recado_tools", "recado_workers")


@contextlib.contextmanager
def leaving_out_faults(package: str, what: str) -> Iterator[None]:
    """Log a fault in another package's code, and go on without it. One in ours is raised."""
    try:
        yield
    except Exception:
        if is_ours(package):
            raise
        log.exception("%s could not be loaded", what)


def modules(package: str, *names: str) -> Iterator[ModuleType]:
    """Import those of `names` that the package has. Each is a module, or a folder of them."""
    for name in names:
        if importlib.util.find_spec(f"{package}.{name}"):
            yield (module := importlib.import_module(f"{package}.{name}"))
            yield from _inside(module)


def of_every_feature(*names: str) -> list[ModuleType]:
    """Import the modules with these names, from each feature that has them."""
    imported: list[ModuleType] = []
    for package in declarations():
        with leaving_out_faults(package, f"The {' and '.join(names)} of {package}"):
            imported += list(modules(package, *names))
    return imported


def _inside(package: ModuleType) -> Iterator[ModuleType]:
    for module in pkgutil.iter_modules(getattr(package, "__path__", []), f"{package.__name__}."):
        yield importlib.import_module(module.name)
