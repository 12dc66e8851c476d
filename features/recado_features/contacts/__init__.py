"""Look up someone's email, phone or birthday."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature

BIRTHDAYS = BriefSection(name="birthdays", icon="🎂", order=350, in_groups=False)
FEATURE = Feature("contacts", about=__doc__, requires=["accounts", "mail"], brief=[BIRTHDAYS])
