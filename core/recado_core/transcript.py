"""What the model reads and writes, and what Recado knows about where it came from."""

from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field, JsonValue

from recado_core.records import Text, Value

# Providers sign these against the prompt before them, so they cannot outlive that prompt.
_BOUND_TO_PREFIX = ("thinking_blocks", "reasoning_details")


class ToolCall(Value):
    id: str
    name: Text
    arguments: Text  # JSON as the model wrote it, which may be broken
    provider_fields: dict[str, JsonValue] | None = None


class ChatMessage(Value):
    role: Literal["system", "user", "assistant", "tool"]
    content: Text = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    reasoning: dict[str, Any] = Field(default_factory=dict)  # sent back as it came

    @property
    def size(self) -> int:
        return len(self.content) + sum(len(call.arguments) for call in self.tool_calls)

    def without_thinking(self) -> Self:
        kept = {k: v for k, v in self.reasoning.items() if k not in _BOUND_TO_PREFIX}
        return self.but(reasoning=kept) if kept != self.reasoning else self


class Mark(StrEnum):
    UNTRUSTED = "untrusted"  # brings in text that a third party wrote
    PRIVATE = "private"  # reads private data
    OUTWARD = "outward"  # can carry data off the machine


class Provenance(Value):
    """Facts about a stretch of context. They last exactly as long as it stays in the prompt."""

    marks: frozenset[Mark] = frozenset()
    files_read: dict[Text, str] = Field(default_factory=dict)  # path -> digest of its content

    def __or__(self, later: "Provenance") -> "Provenance":
        return Provenance(
            marks=self.marks | later.marks, files_read=self.files_read | later.files_read
        )
