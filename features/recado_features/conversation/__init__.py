"""Starting a conversation afresh."""

from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role

NEW = Command("new", Role.MEMBER, order=10)  # in a group, the conversation is everyone's
FEATURE = Feature("conversation", about=__doc__, commands=[NEW])
