from pydantic import Field

from recado_core.settings.fields import Section


class WatchSettings(Section):
    """Watches"""

    watch_min_seconds: float = Field(300, gt=0)
    """The shortest interval of a watch."""
    watch_daily_calls: int = Field(24, ge=1)
    """The most model calls that one watch makes in 24 hours, however often its page changes."""
