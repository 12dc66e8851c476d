"""What a digest holds, as its schedule stores it."""

from recado_core.schedules.schedule import Details, Schedule
from recado_core.storage.records import Text


class Contents(Details):
    topics: tuple[Text, ...] = ()
    feeds: tuple[Text, ...] = ()
    left_out: tuple[str, ...] = ()  # sections. Storing these lets a new feature's section appear
    not_chosen: bool = False  # no one has picked its sections, so the others are offered
    offered: bool = False
    town: Text | None = None
    home: Text | None = None  # where its person lived when they named the town

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.topics, *self.feeds, *filter(None, [self.town, self.home]))

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.feeds


def contents_of(digest: Schedule) -> Contents:
    return Contents.model_validate(digest.details)


def with_contents(digest: Schedule, **changes: object) -> Schedule:
    return digest.with_details(contents_of(digest).but(**changes))
