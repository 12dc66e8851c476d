"""Shopping, to-do and packing lists."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.handlers import Command
from recado_core.people import Role
from recado_features.lists import data, page

SHOW = Command("lists", Role.GUEST, order=125)
DUE = BriefSection(name="due", icon="📝", order=300, in_groups=True)
FEATURE = Feature(
    "lists",
    about=__doc__,
    requires=["household", "schedules"],
    data=[data.LISTS, data.JOINED],
    commands=[SHOW],
    jobs=[data.UNDO, data.SHARED],
    brief=[DUE],
    pages=[page.PAGE],
)
