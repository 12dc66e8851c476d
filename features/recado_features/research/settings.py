from pydantic import Field

from recado_core.settings.fields import Section


class ResearchSettings(Section):
    """Research"""

    research_steps: int = Field(8, ge=2)
    """Model calls for each specialist."""
    research_seconds: float = Field(300, gt=0)
    """After this long, the specialists must report what they have."""
    research_usd: float = Field(1, gt=0)
    """Once the specialists have spent this between them, they must too."""
