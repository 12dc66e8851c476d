"""What has been spent, and changing a budget."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.identity.ids import AudienceId
from recado_core.people import Role
from recado_core.spending.ledger import Period
from recado_core.storage.records import Value


class LimitBefore(Value):
    audience: AudienceId
    period: Period
    usd: float | None


USAGE = Command("usage", Role.GUEST, order=600)
UNDO = JobType("undo.limit", LimitBefore)
FEATURE = Feature("usage", about=__doc__, commands=[USAGE], jobs=[UNDO])
