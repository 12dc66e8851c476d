"""Share a file with the household."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.identity.ids import AudienceId
from recado_core.people import Role
from recado_core.storage.records import Text, Value


class SharedFile(Value):
    household: AudienceId
    path: Text


UNSHARE = JobType("undo.file_shared", SharedFile)
FILES = Command("files", Role.GUEST, order=128)
FEATURE = Feature("files", about=__doc__, commands=[FILES], jobs=[UNSHARE])
