"""Importing a library without the parts of it that Recado never uses."""

import contextlib
import importlib
import importlib.abc
import importlib.machinery
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel

_REEXPORT = re.compile(r"(?m)^from (\.[\w.]*) import (?:\(([^)]*)\)|(.*))$")
_NOTHING = re.compile(r"(?m)^(#.*|from __future__ .*)$")


@contextlib.contextmanager
def without(package: str) -> Iterator[None]:
    """For a library that imports `package` only if it is installed."""
    hidden = package not in sys.modules
    if hidden:
        sys.modules[package] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hidden:
            del sys.modules[package]


@contextlib.contextmanager
def json_left_unread(name: str) -> Iterator[None]:
    """For a library that loads a large file as it is imported, and has no setting to stop that."""
    load = json.load

    def load_others(file: Any, **options: Any) -> Any:
        return {} if str(getattr(file, "name", "")).endswith(name) else load(file, **options)

    json.load = load_others  # type: ignore[assignment]
    try:
        yield
    finally:
        json.load = load


@contextlib.contextmanager
def models_built_on_demand() -> Iterator[None]:
    """For a library with hundreds of pydantic models, each of which inherits this setting."""
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]


@contextlib.contextmanager
def changed_once_loaded(name: str, change: Callable[[Any], None]) -> Iterator[None]:
    """For a module that its own package uses before anyone else can change it."""

    class Loader(importlib.machinery.SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            super().exec_module(module)
            change(module)

    class Finder(importlib.abc.MetaPathFinder):
        def find_spec(
            self, wanted: str, path: Sequence[str] | None, target: ModuleType | None = None
        ) -> importlib.machinery.ModuleSpec | None:
            spec = importlib.machinery.PathFinder.find_spec(name, path) if wanted == name else None
            if spec and spec.origin:
                spec.loader = Loader(name, spec.origin)
            return spec

    sys.meta_path.insert(0, finder := Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def reexport_on_demand(package: str) -> None:
    """Where it, or a package in it, only re-exports names, import each name when it is first used."""
    sys.meta_path.insert(0, _Finder(package))


class _Finder(importlib.abc.MetaPathFinder):
    def __init__(self, package: str) -> None:
        self._prefix = f"{package}."

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not f"{name}.".startswith(self._prefix):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.origin and spec.origin.endswith("__init__.py"):
            source = _NOTHING.sub("", Path(spec.origin).read_text("utf-8"))
            if not _REEXPORT.sub("", source).strip():
                spec.loader = _OnDemand(source)
        return spec


class _OnDemand(importlib.abc.Loader):
    def __init__(self, source: str) -> None:
        self._places = {
            (words := entry.split())[-1]: (module, words[0])
            for module, several, one in _REEXPORT.findall(source)
            for entry in (several or one).split(",")
            if entry.strip()
        }

    def exec_module(self, package: ModuleType) -> None:
        def find(name: str) -> object:
            if name not in self._places:
                raise AttributeError(f"module {package.__name__!r} has no attribute {name!r}")
            module, given = self._places[name]
            if module == ".":
                return importlib.import_module(f".{given}", package.__name__)
            found = getattr(importlib.import_module(module, package.__name__), given)
            setattr(package, name, found)
            return found

        vars(package).update(__getattr__=find, __all__=list(self._places))
