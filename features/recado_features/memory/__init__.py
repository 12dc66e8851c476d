"""Taking notes, and looking at them, exporting and forgetting."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.people import Role
from recado_core.storage.records import Value
from recado_features.memory import data


class Confirmed(Value):
    """The job's text is what was named."""

    shown: str  # a digest of the list that was agreed to


MEMORY = Command("memory", Role.GUEST, order=100)
FORGET = Command("forget", Role.GUEST, order=110)
CAPTURE = JobType("memory.capture", NoArguments)
ERASE = JobType("memory.erase", Confirmed)
FEATURE = Feature(
    "memory",
    about=__doc__,
    requires=["preferences"],
    data=data.DATA,
    commands=[MEMORY, FORGET],
    jobs=[CAPTURE, ERASE],
)
