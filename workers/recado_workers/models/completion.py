"""What a model call gives back."""

from dataclasses import dataclass

from recado_core.traces import Step
from recado_core.transcript import ChatMessage


@dataclass(frozen=True)
class Completion:
    message: ChatMessage
    cut_short: bool = False
    tokens_in: int = 0
    tokens_out: int = 0
    model: str = ""
    usd: float = 0
    seconds: float = 0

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
