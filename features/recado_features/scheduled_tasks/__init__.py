"""Prompts that run on a schedule, or when their URL is called."""

from recado_core.feature import Feature
from recado_core.handlers import JobType
from recado_core.schedules.kinds import ScheduleKind
from recado_core.storage.records import Value
from recado_features.scheduled_tasks import triggers
from recado_features.scheduled_tasks.settings import TriggerSettings


class Refused(Value):
    """The job's text is the reason."""

    schedule: str
    models: tuple[str, ...]


TASK = ScheduleKind("task", "🗓", confirmed="task_saved")
HOLD = JobType("schedule.hold", Refused)
FEATURE = Feature(
    "scheduled_tasks",
    about=__doc__,
    settings=TriggerSettings,
    data=[triggers.DATA],
    jobs=[HOLD, triggers.CALLED],
    schedule_kinds=[TASK, triggers.TRIGGER],
)
