"""Research in the background, by a coordinator and its specialists."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.identity.ids import TurnId
from recado_core.people import Role
from recado_core.storage.records import Text, Value
from recado_core.transcript import Provenance
from recado_features.research import data
from recado_features.research.settings import ResearchSettings


class ResearchRequest(Value):
    """The job's text is the question, as a model put it."""

    request: Text  # the person's own words
    provenance: Provenance
    deeper: bool = False  # than an earlier answer to it


class Assigned(Value):
    parent: TurnId
    number: int
    provenance: Provenance


COORDINATOR, SPECIALIST = "research", "specialist"  # kinds of task
RESEARCH = Command("research", Role.GUEST, order=115)
START = JobType("research.start", ResearchRequest, speaks=True)
ASSIGN = JobType("research.specialist", Assigned)
PROGRESS = JobType("research.progress", NoArguments)  # its text is the coordinator's turn
FEATURE = Feature(
    "research",
    about=__doc__,
    requires=["documents"],
    settings=ResearchSettings,
    data=[data.BOARDS, data.FINDINGS.declared, data.ANSWERS],
    folders=[data.FOLDER],
    commands=[RESEARCH],
    jobs=[START, ASSIGN, PROGRESS],
)
