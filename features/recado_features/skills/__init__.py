"""Listing the skills."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role

SKILLS = Command("skills", Role.GUEST, order=620)
FEATURE = Feature("skills", about=__doc__, commands=[SKILLS])
