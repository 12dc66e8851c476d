"""Search, read, send, watch the person's email."""

from typing import Literal, Self

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.handlers import JobType
from recado_core.process.resources import Resources
from recado_core.schedules import changes
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Details
from recado_core.storage.declared import wordless
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Batch


class Unarchive(Value):
    connection: str
    folder: str
    message_ids: tuple[str, ...]


class Unmark(Value):
    ids: tuple[str, ...]
    flag: str
    on: bool  # as it was


class Unfiled(Value):
    """A sent mail that could not be put in Sent at once."""

    connection: str
    path: str  # under the files folder. It is removed once the mail is filed
    message_id: str


class Looking(Details):
    """What a watch or a rule looks for in the inbox, and how far it has got."""

    queries: tuple[Text, ...]
    seen: dict[str, tuple[int, int]]  # by connection: the inbox's UIDVALIDITY, and its next number
    handled: tuple[str, ...] = ()  # hashes of its latest matches
    failing: bool = False  # the person has been told

    @property
    def words(self) -> tuple[str, ...]:
        return self.queries

    def restored_over(self, present: Self) -> Self:
        return present  # or mail that was handled would be handled again


class WantedMail(Looking):
    once: bool = False


class MailRule(Looking):
    action: Literal["archive", "read", "flagged"]
    asked_at: float  # which names the request that made it


class AwaitedAnswer(Details):
    address: Text
    since: float
    message_id: str = ""  # of the mail to be answered, if there is one
    subject: Text = ""

    @property
    def words(self) -> tuple[str, ...]:
        return (self.address, self.subject)


async def _name_the_queries(resources: Resources, batch: Batch) -> None:
    await changes.migrate(
        batch, WATCH, lambda old: WantedMail(queries=old["topics"], **old["details"])
    )


WATCH = ScheduleKind("mail_watch", "📬", WantedMail)
RULE = ScheduleKind("mail_rule", "🗄", MailRule)
AWAITED = ScheduleKind("mail_answer", "⏳", AwaitedAnswer)
FILE = JobType("mail.file", Unfiled)
TO_ANSWER = BriefSection(name="mail", icon="✉️", order=400, in_groups=False, most=3)
UNARCHIVE = JobType("undo.mail_archive", Unarchive)
UNMARK = JobType("undo.mail_mark", Unmark)
FEATURE = Feature(
    "mail",
    about=__doc__,
    requires=["accounts", "schedules"],
    data=[wordless("hashes of mail that was shown or sent", "mail:*", lasts="two weeks")],
    jobs=[UNARCHIVE, UNMARK, FILE],
    schedule_kinds=[WATCH, RULE, AWAITED],
    brief=[TO_ANSWER],
    migrations={2: _name_the_queries},
)
