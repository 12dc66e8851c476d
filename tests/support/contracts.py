"""Two contracts for import-linter, which pyproject.toml names."""

import graphlib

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
