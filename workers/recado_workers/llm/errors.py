"""Providers' failures, in words that a person can act on."""

from recado_core.errors import Problem
from recado_core.text.catalogue import Phrase


class ModelError(Problem):
    """A model's call failed.

    `kind` names a text. The rest is the provider's: its message, status, and the pause it asks.
    """

    def __init__(
        self,
        kind: str,
        *,
        said: str = "",
        status: int | None = None,
        wait: float | None = None,
        **values: object,
    ) -> None:
        super().__init__(Phrase(kind, **values))
        self.kind = kind
        self.said = said
        self.status = status
        self.wait = wait
        self.values = values
        self.model: str | None = None  # the one that failed, if any was asked
