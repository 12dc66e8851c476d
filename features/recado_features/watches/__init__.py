"""Tell me when a page or feed changes."""

from recado_core.feature import Feature
from recado_core.schedules.kinds import ScheduleKind
from recado_features.watches.settings import WatchSettings

# Its text is the condition, and its one feed the URL.
WATCH = ScheduleKind(
    "watch",
    "👀",
    confirmed="watch_saved",
    patient=True,
    shortest=lambda settings: settings.section(WatchSettings).watch_min_seconds,
)
FEATURE = Feature(
    "watches", about=__doc__, requires=["schedules"], settings=WatchSettings, schedule_kinds=[WATCH]
)
