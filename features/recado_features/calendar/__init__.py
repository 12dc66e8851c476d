"""See, add, move events; find free time; add a letter's dates."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.people import Role
from recado_core.process.resources import Resources
from recado_core.schedules import changes
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Details
from recado_core.storage.declared import wordless
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Batch
from recado_features.calendar import data


class Restore(Value):
    connection: str
    url: str
    was: Text | None  # None if there was no such event
    became: str | None  # a digest of what we left there, so that a later change is not overwritten


class Nudging(Details):
    minutes: int  # before the event
    query: Text = ""  # with none, it is before every event

    @property
    def words(self) -> tuple[str, ...]:
        return (self.query,)


async def _name_the_query(resources: Resources, batch: Batch) -> None:
    await changes.migrate(
        batch, NUDGE, lambda old: Nudging(query=" ".join(old["topics"]), **old["details"])
    )


NUDGE = ScheduleKind("event_nudge", "🔔", Nudging)
CALENDAR = Command("calendar", Role.MEMBER, order=124, private_only=True)
NUDGE_MINUTES = 5  # how often it looks
TODAY = BriefSection(name="events", icon="📅", order=100, in_groups=False, most=6)
RESTORE = JobType("undo.event", Restore)
FEATURE = Feature(
    "calendar",
    about=__doc__,
    requires=["accounts", "household", "mail", "schedules"],
    commands=[CALENDAR],
    data=[
        data.EVENTS,
        data.SHARING,
        data.CHOSEN,
        data.ADDRESSES,
        wordless("hashes of events that were nudged", "calendar:nudged:*", lasts="days"),
        wordless("hashes of invitations that were answered", "calendar:answered:*", lasts="months"),
    ],
    jobs=[RESTORE],
    schedule_kinds=[NUDGE],
    brief=[TODAY],
    migrations={2: _name_the_query},
)
