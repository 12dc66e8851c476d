"""What the model reads and writes, and what Recado knows about where it came from."""

import json
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field, JsonValue

from recado_core.storage.records import Text, Value

# Providers sign these, and want them back only within the turn that made them.
_SIGNED = ("thinking_blocks", "reasoning_details", "reasoning_items")
_MOST_URLS = 5000


class ToolCall(Value):
    id: str
    name: Text
    arguments: Text  # JSON as the model wrote it, which may be broken
    provider_fields: dict[str, JsonValue] | None = None

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, or None if they are not a JSON object."""
        try:
            value = json.loads(self.arguments)
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


class ChatMessage(Value):
    role: Literal["system", "user", "assistant", "tool"]
    content: Text = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    images: tuple[str, ...] = ()  # JPEG files, by their path under the files folder
    model: str | None = None  # which one wrote it
    reasoning: dict[str, Any] = Field(default_factory=dict)  # sent back as it came
    reply_to: str | None = None  # a digest of the prompt that its thinking is signed against

    @property
    def size(self) -> int:
        return len(self.content) + sum(len(call.arguments) for call in self.tool_calls)

    def without_thinking(self) -> Self:
        kept = {k: v for k, v in self.reasoning.items() if k not in _SIGNED}
        return self.but(reasoning=kept) if kept != self.reasoning else self


class Mark(StrEnum):
    UNTRUSTED = "untrusted"  # brings in text that a third party wrote
    PRIVATE = "private"  # reads private data
    OUTWARD = "outward"  # can carry data off the machine


class Provenance(Value):
    """Facts about a stretch of context. They last exactly as long as it stays in the prompt."""

    marks: frozenset[Mark] = frozenset()
    files_read: dict[Text, str] = Field(default_factory=dict)  # path -> digest of its content

    families: frozenset[str] = frozenset()  # of tools, loaded on demand
    households: frozenset[str] = frozenset()  # whose shared things it may hold
    # Digests from `recado_core.text.urls`, oldest first.
    urls_found: tuple[str, ...] = ()  # exact: given by a person, a search or a page
    urls_on_pages: tuple[str, ...] = ()  # exact: those of them that only a page gave
    urls_composed: tuple[str, ...] = ()  # loose: written by the model before it was found
    urls_retrieved: tuple[str, ...] = ()  # loose: opened, and there

    def lasting(self) -> Self:
        """Give the provenance of a text that stands in for this context.

        It holds no file, and needs no tool.
        """
        return self.but(families=frozenset(), files_read={})

    def __or__(self, later: "Provenance") -> "Provenance":
        def newest(earlier: tuple[str, ...], added: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(earlier + added))[-_MOST_URLS:] if added else earlier

        return Provenance.model_construct(
            marks=self.marks | later.marks,
            files_read=self.files_read | later.files_read,
            families=self.families | later.families,
            households=self.households | later.households,
            urls_found=newest(self.urls_found, later.urls_found),
            urls_on_pages=newest(self.urls_on_pages, later.urls_on_pages),
            urls_composed=newest(self.urls_composed, later.urls_composed),
            urls_retrieved=newest(self.urls_retrieved, later.urls_retrieved),
        )
