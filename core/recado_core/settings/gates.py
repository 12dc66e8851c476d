from pydantic import Field

from recado_core.settings.fields import Section, Words


class GateSettings(Section):
    """Gates and undo"""

    tools: Words = Field(default_factory=list)
    """The only tools or families that may be used. Unset, all may."""
    member_tools: Words = Field(default_factory=list)
    """Owners' tools or families, such as `run_command`, that members may use too, in groups too."""
    enable_delete: bool | None = None
    """Whether the model may delete in the allowed directories too. `false` takes the tool away."""
    undo_max_mb: int = Field(1024, ge=0)
    """The most that is copied from one folder so that a command can be undone."""
    audit_days: float = Field(365, gt=0)
    """How long the audit log's entries are kept."""
    max_audit_entries: int = Field(50_000, gt=0)
    """How many are kept. They are held in Redis's memory."""
