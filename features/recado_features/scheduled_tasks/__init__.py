"""Prompts that run on a schedule."""

from recado_core.feature import Feature
from recado_core.handlers import JobType
from recado_core.schedules.kinds import ScheduleKind
from recado_core.storage.records import Value


class Refused(Value):
    """The job's text is the reason."""

    schedule: str
    models: tuple[str, ...]


TASK = ScheduleKind("task", "🗓")
HOLD = JobType("schedule.hold", Refused)
FEATURE = Feature("scheduled_tasks", about=__doc__, jobs=[HOLD], schedule_kinds=[TASK])
