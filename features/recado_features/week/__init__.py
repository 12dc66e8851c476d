"""The next seven days at a glance: events, duties and what is due."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.people import Role
from recado_core.storage.records import Text, Value


class WeekEntry(Value):
    icon: str
    time: str
    what: Text
    who: Text = ""


class DayOfTheWeek(Value):
    title: str
    entries: tuple[WeekEntry, ...]


class Week(Value):
    title: str
    days: tuple[DayOfTheWeek, ...]
    notes: tuple[Text, ...] = ()  # on what is not in it


SHOW = Command("week", Role.GUEST, order=112)
PICTURE = JobType("week.picture", Week, speaks=True)
SECTION = BriefSection(name="week", icon="🗓", order=90, in_groups=True, in_private=False, most=80)
FEATURE = Feature(
    "week",
    about=__doc__,
    requires=["accounts", "calendar", "documents", "lists", "schedules"],
    commands=[SHOW],
    jobs=[PICTURE],
    brief=[SECTION],
)
