"""A person's name, time zone and language."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.identity.ids import AccountId
from recado_core.people import Role
from recado_core.storage.records import Value


class ProfileBefore(Value):
    of: AccountId
    # Only those that were changed are given.
    called: str | None = None
    town: str | None = None
    timezone: str | None = None
    language: str | None = None


TIMEZONE = Command("timezone", Role.GUEST, order=700)
LANGUAGE = Command("language", Role.GUEST, order=710)
UNDO = JobType("undo.preference", ProfileBefore)
FEATURE = Feature("preferences", about=__doc__, commands=[TIMEZONE, LANGUAGE], jobs=[UNDO])
