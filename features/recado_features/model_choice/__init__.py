"""Seeing the models, and pinning a tier."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.people import Role
from recado_core.settings.models import Tier
from recado_core.storage.records import Value


class Pin(Value):
    tier: Tier | None


MODEL = Command("model", Role.GUEST, order=610)
UNDO = JobType("undo.tier", Pin)
FEATURE = Feature("model_choice", about=__doc__, commands=[MODEL], jobs=[UNDO])
