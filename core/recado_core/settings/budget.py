from typing import Annotated

from pydantic import BeforeValidator, Field

from recado_core.settings.fields import Section

_Dollars = Annotated[
    float,
    BeforeValidator(lambda value: value.strip(" $") if isinstance(value, str) else value),
    Field(ge=0, le=1_000_000),
]


class BudgetSettings(Section):
    """Budgets"""

    budget_monthly_usd: _Dollars = 30
    """The whole installation's budget for a calendar month."""
    budget_daily_usd: _Dollars | None = None
    """Its budget for a day. The default is a fifth of the month's, and at least 5."""
    budget_person_monthly_usd: _Dollars | None = None
    """Each person's, in private. The default is 15 for members, and none for owners."""
    budget_person_daily_usd: _Dollars | None = None
    """The same for a day. The default is 3 for members."""
    budget_group_monthly_usd: _Dollars = 15
    """Each group's."""
    budget_group_daily_usd: _Dollars = 3
    """The same for a day."""
