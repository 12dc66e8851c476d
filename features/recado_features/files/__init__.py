"""A person's own files: list, fetch, rename and delete them."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role

FILES = Command("files", Role.GUEST, order=128)
FEATURE = Feature("files", about=__doc__, commands=[FILES])
