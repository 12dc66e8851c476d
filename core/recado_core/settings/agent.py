from typing import Literal

from pydantic import Field, field_validator

from recado_core.settings.fields import Section


class AgentSettings(Section):
    """Turns and workers"""

    max_steps: int = Field(25, gt=0)
    """Model calls in one turn."""
    turn_timeout_seconds: float = Field(600, gt=0)
    """How long a turn may work at a stretch. Waiting for an approval does not count."""
    approval_timeout_seconds: float = Field(86_400, gt=0)
    """How long an approval waits for an answer."""
    history_chars: int = Field(60_000, ge=2000)
    """How much of a conversation's recent history the model sees."""
    workers: int = Field(1, gt=0)
    """Worker processes that `recado run` starts."""
    worker_threads: int = Field(64, ge=2, le=1000)
    """Turns that one worker process runs at once. Background work may take half."""
    drain_seconds: float = Field(20, ge=0)
    """How long running turns get to finish at shutdown. The rest resume at the next start."""
    trace_days: float = Field(14, gt=0)
    """How long a turn's trace is kept."""
    max_traces: int = Field(5000, ge=0)
    """How many are kept. They are held in Redis's memory."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`debug`, `info`, `warning` or `error`."""

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()
