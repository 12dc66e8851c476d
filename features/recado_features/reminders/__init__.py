"""Reminders, with Done and Snooze."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.schedules.kinds import ScheduleKind
from recado_features.reminders import data

REMINDER = ScheduleKind("reminder", "⏰", confirmed="reminder_saved", inert=True)
TODAY = BriefSection(name="reminders", icon="⏰", order=200, in_groups=True)
FEATURE = Feature(
    "reminders", about=__doc__, data=[data.DATA], schedule_kinds=[REMINDER], brief=[TODAY]
)
