"""Contracts for import-linter, which pyproject.toml names."""

import graphlib
import re
from pathlib import Path

from importlinter import Contract, ContractCheck, output

from recado_core.feature import packages


class _Listing(Contract):
    def check(self, graph, verbose):
        faults = sorted(self.faults(graph))
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault, bold=False)


class NoCircles(_Listing):
    """No module imports itself through others, even late or only for its types."""

    def faults(self, graph):
        imports = {
            module: graph.find_modules_directly_imported_by(module) for module in graph.modules
        }
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            yield " <- ".join(error.args[1])


class FeaturesRequire(_Listing):
    """A feature imports just the features that it requires, and those lead to no circle."""

    def faults(self, graph):
        names = {package: feature.name for package, feature in packages().items()}
        for package, feature in packages().items():
            imported = {
                name
                for other, name in names.items()
                if other != package
                and graph.direct_import_exists(importer=package, imported=other, as_packages=True)
            }
            if imported != set(feature.requires):
                yield f"{feature.name} requires {[*feature.requires]}, and imports {sorted(imported)}"
        requires = {feature.name: feature.requires for feature in packages().values()}
        try:
            graphlib.TopologicalSorter(requires).prepare()
        except graphlib.CycleError as error:
            yield " <- ".join(error.args[1])


class PublicModules(_Listing):
    """A feature imports, of the layers below it, only what docs/interface.md lists for it."""

    def faults(self, graph):
        page = (Path(__file__).parents[2] / "docs/interface.md").read_text()
        for_all, _, by_name = page.partition("## Features that are a part's front")
        public = _modules(for_all)
        rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", by_name, re.M))
        for package, feature in packages().items():
            granted, unused = _modules(rows.get(feature.name, "")), set()
            unused |= granted
            for module in {package} | graph.find_descendants(package):
                for imported in graph.find_modules_directly_imported_by(module):
                    listed = {one for one in public | granted if _covers(one, imported)}
                    unused -= listed
                    if not (listed or imported.startswith("recado_features")):
                        yield f"{module} imports {imported}, which is not public"
            yield from (f"{feature.name} no longer imports {one}" for one in unused)


def _modules(text):
    return set(re.findall(r"`(recado_[a-z_.*]+)`", text))


def _covers(entry, module):
    return module == entry or (entry.endswith(".*") and f"{module}.".startswith(entry[:-1]))
