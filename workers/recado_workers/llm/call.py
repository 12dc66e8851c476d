"""What a model is asked, and what it gives back."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from recado_core.mailbox.messages import Origin
from recado_core.oversight.traces import Step
from recado_core.settings.models import Tier
from recado_core.transcript import ChatMessage


@dataclass(frozen=True)
class ModelCall:
    origin: Origin  # whose spending it is
    purpose: str
    messages: Sequence[ChatMessage]
    tools: Sequence[dict[str, Any]] = ()
    # Given a way to get all the text so far. Few of a stream's chunks are ever shown.
    on_text: Callable[[Callable[[], str]], None] = lambda _: None
    # Given what a model cost when it gave no completion, because it failed or was stopped.
    on_waste: Callable[[Step], None] = lambda _: None
    tier: Tier = Tier.CHEAP
    may_be_empty: bool = False  # as after a receipt, where that is no fault of the model's
    max_tokens: int | None = None  # of the answer. A model that thinks gets room for that besides
    # Ever shorter prompts, for a model that cannot take the whole.
    shorter: Callable[[], Sequence[Sequence[ChatMessage]]] = tuple

    @functools.cached_property
    def size(self) -> int:
        """The prompt in bytes, with room for the provider's own framing."""
        return len(json.dumps(list(self.tools))) + sum(
            len(message.model_dump_json().encode()) for message in self.messages
        )

    @property
    def images(self) -> list[str]:
        return [image for message in self.messages for image in message.images]


@dataclass(frozen=True)
class Completion:
    message: ChatMessage
    cut_short: bool = False
    tokens_in: int = 0
    tokens_out: int = 0
    model: str = ""
    usd: float = 0
    seconds: float = 0
    shortened: int = 0  # which of the shorter prompts it answers, from 1
    unseen: frozenset[str] = frozenset()  # the pictures that the model was not shown
    began_in_thought: bool = False  # its thinking had a closing mark and no opening one

    @property
    def is_empty(self) -> bool:
        return not (self.message.content.strip() or self.message.tool_calls)

    def as_step(self, kind: str = "model", title: str | None = None) -> Step:
        return Step(
            kind=kind,
            title=title or self.model,
            content=self.message.content,
            seconds=self.seconds,
            tokens_in=self.tokens_in,
            tokens_out=self.tokens_out,
            usd=self.usd,
        )
