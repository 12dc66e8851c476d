"""Search, read, send, watch the person's email."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.handlers import JobType
from recado_core.schedules.kinds import ScheduleKind
from recado_core.storage.declared import wordless
from recado_core.storage.records import Value
from recado_features.mail.filing import FILE


class Unarchive(Value):
    connection: str
    folder: str
    message_ids: tuple[str, ...]


class Unmark(Value):
    ids: tuple[str, ...]
    flag: str
    on: bool  # as it was


WATCH = ScheduleKind("mail_watch", "📬")  # its `topics` are searches
TO_ANSWER = BriefSection(name="mail", icon="✉️", order=400, in_groups=False, most=3)
UNARCHIVE = JobType("undo.mail_archive", Unarchive)
UNMARK = JobType("undo.mail_mark", Unmark)
FEATURE = Feature(
    "mail",
    about=__doc__,
    requires=["accounts", "schedules"],
    data=[wordless("hashes of mail that was shown or sent", "mail:*", lasts="days")],
    jobs=[UNARCHIVE, UNMARK, FILE],
    schedule_kinds=[WATCH],
    brief=[TO_ANSWER],
)
