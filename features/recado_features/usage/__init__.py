"""What has been spent, and changing a budget."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role
from recado_core.spending.changes import UNDO

USAGE = Command("usage", Role.GUEST, order=600)
FEATURE = Feature("usage", about=__doc__, commands=[USAGE], jobs=[UNDO])
