from pydantic import Field

from recado_core.settings.fields import Section


class ScheduleSettings(Section):
    """Reminders and triggers"""

    insist_min_seconds: float = Field(300, gt=0)
    """The shortest interval of a reminder that comes again until it is done."""

    trigger_daily_runs: int = Field(100, ge=1)
    """How often one trigger's URL can wake its task in a day."""
