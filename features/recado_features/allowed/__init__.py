"""Seeing and withdrawing standing approvals."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role
from recado_features.allowed import page

ALLOWED = Command("allowed", Role.MEMBER, order=70)
FEATURE = Feature("allowed", about=__doc__, commands=[ALLOWED], pages=[page.PAGE])
