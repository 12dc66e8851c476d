"""Reminders, with Done and Snooze."""

from recado_core.feature import Feature
from recado_core.schedules.kinds import ScheduleKind
from recado_features.reminders import data

REMINDER = ScheduleKind("reminder", "⏰")
FEATURE = Feature("reminders", about=__doc__, data=[data.DATA], schedule_kinds=[REMINDER])
