"""Reminders, prompts that run on a schedule or when their URL is called, and /schedules."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.people import Role
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Details
from recado_core.storage.records import Value
from recado_features.schedules import claims, log, sent_reminders, triggers
from recado_features.schedules.duty import Duty, Insisting
from recado_features.schedules.settings import ScheduleSettings


class RefusedTask(Value):
    """A task whose models the provider refuses. The job's text is the reason."""

    schedule: str
    models: tuple[str, ...]


REMINDER = ScheduleKind("reminder", "⏰", Duty, confirmed="reminder_saved", inert=True)
AGAIN = ScheduleKind("reminder_again", "🔁", Insisting, inert=True)
UNCLAIMED = ScheduleKind("unclaimed", "🙋", claims.Unclaimed, inert=True)
TASK = ScheduleKind("task", "🗓", Details, confirmed="task_saved")
TODAY = BriefSection(name="reminders", icon="⏰", order=200, in_groups=True)
HOLD = JobType("schedule.hold", RefusedTask)
SCHEDULES = Command("schedules", Role.GUEST, order=130)
FEATURE = Feature(
    "schedules",
    about="The morning brief or news digest. Ask the household who takes on a job.",
    requires=["household"],
    settings=ScheduleSettings,
    data=[sent_reminders.DATA, triggers.DATA, log.DATA, claims.CLAIMS],
    commands=[SCHEDULES],
    jobs=[HOLD, triggers.CALLED, claims.UNDO],
    schedule_kinds=[REMINDER, AGAIN, UNCLAIMED, TASK, triggers.TRIGGER],
    brief=[TODAY],
)
