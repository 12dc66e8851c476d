"""Tell me when a page or feed changes."""

from recado_core.feature import Feature
from recado_core.process.resources import Resources
from recado_core.schedules import changes
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Details
from recado_core.storage.records import Text
from recado_core.storage.store import Batch
from recado_features.watches.settings import WatchSettings


class WatchedPage(Details):
    url: Text

    @property
    def addresses(self) -> tuple[str, ...]:
        return (self.url,)


async def _name_the_page(resources: Resources, batch: Batch) -> None:
    await changes.migrate(batch, WATCH, lambda old: WatchedPage(url=old["feeds"][0]))


# Its text is the condition.
WATCH = ScheduleKind(
    "watch",
    "👀",
    WatchedPage,
    confirmed="watch_saved",
    patient=True,
    shortest=lambda settings: settings.section(WatchSettings).watch_min_seconds,
)
FEATURE = Feature(
    "watches",
    about=__doc__,
    requires=["schedules"],
    settings=WatchSettings,
    schedule_kinds=[WATCH],
    migrations={2: _name_the_page},
)
