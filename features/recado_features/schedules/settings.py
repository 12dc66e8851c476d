from pydantic import Field

from recado_core.settings.fields import Section


class TriggerSettings(Section):
    """Triggers"""

    trigger_daily_runs: int = Field(100, ge=1)
    """How often one trigger's URL can wake its task in a day."""
