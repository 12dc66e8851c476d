"""Seeing the models, changing the main one, and pinning a tier."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType
from recado_core.people import Role
from recado_core.settings.models import Tier
from recado_core.storage.records import Value


class Pin(Value):
    tier: Tier | None


class ModelBefore(Value):
    name: str | None  # None for the one in the settings


MODEL = Command("model", Role.GUEST, order=610)
UNDO = JobType("undo.tier", Pin)
UNDO_CHANGE = JobType("undo.model", ModelBefore)
FEATURE = Feature("model_choice", about=__doc__, commands=[MODEL], jobs=[UNDO, UNDO_CHANGE])
