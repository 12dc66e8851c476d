"""What a feature declares. Its `__init__.py` holds one `Feature`, and imports only core.

Workers also load its `tools`, `commands` and `jobs`, the gateway its `gateway`, and the `recado`
command its `setup`, `checks` and `evals`. Its words are in `texts/`, and its skills in `skills/`.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from recado_core import installed
from recado_core.brief import BriefSection
from recado_core.console_pages import ConsolePage
from recado_core.handlers import Command, JobType
from recado_core.process.resources import Resources
from recado_core.schedules.kinds import ScheduleKind
from recado_core.settings.fields import Section
from recado_core.storage.collection import Collection
from recado_core.storage.declared import Data, WorkspaceFolder
from recado_core.storage.store import Batch


@dataclass(frozen=True)
class Feature:
    name: str
    about: str  # for the model, it describes the family of tools with the feature's name
    family: str | None = None  # the name of that family, if it is not the feature's
    requires: Sequence[str] = ()  # the features that it may import
    settings: type[Section] | None = None
    data: Sequence[Data | Collection[Any]] = ()
    folders: Sequence[WorkspaceFolder] = ()
    commands: Sequence[Command] = ()
    jobs: Sequence[JobType[Any]] = ()
    schedule_kinds: Sequence[ScheduleKind[Any]] = ()
    brief: Sequence[BriefSection] = ()
    pages: Sequence[ConsolePage] = ()
    # For what it keeps in others' data, such as schedules. As those of a `Data`, by old format.
    migrations: Mapping[int, Callable[[Resources, Batch], Awaitable[None]]] = field(
        default_factory=dict
    )

    @property
    def declared(self) -> list[Data]:
        return [one if isinstance(one, Data) else one.declared for one in self.data]

    def check_beside(self, others: Iterable["Feature"]) -> None:
        """Raise `ValueError` if one of the others has taken a name that this one uses."""
        if taken := self._names() & {name for other in others for name in other._names()}:
            raise ValueError(f"another feature has {', '.join(sorted(taken))}")

    def _names(self) -> set[str]:
        named: dict[str, Sequence[Any]] = {
            "feature": [self],
            "data": self.data,
            "command": self.commands,
            "job": self.jobs,
            "kind of schedule": self.schedule_kinds,
            "section of the brief": self.brief,
            "page": self.pages,
        }
        return {f"the {what} {part.name}" for what, parts in named.items() for part in parts}


def packages() -> dict[str, Feature]:
    """Give each installed feature, by the name of its package."""
    return installed.declarations()


def features() -> list[Feature]:
    return list(packages().values())
