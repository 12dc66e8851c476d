"""Set up or send the morning brief, or news digest."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.identity.people import Role

SCHEDULES = Command("schedules", Role.GUEST, order=130)
FEATURE = Feature("schedules", about=__doc__, commands=[SCHEDULES])
