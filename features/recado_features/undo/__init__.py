"""Taking back the last change."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role

UNDO = Command("undo", Role.GUEST, order=60)
FEATURE = Feature("undo", about=__doc__, commands=[UNDO])
