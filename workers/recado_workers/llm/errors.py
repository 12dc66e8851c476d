"""Providers' failures, in words that a person can act on."""

from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown


class ModelError(Exception):
    """`kind` names a text. The rest is the provider's: its message, status, and the pause it asks."""

    def __init__(
        self,
        kind: str,
        *,
        said: str = "",
        status: int | None = None,
        wait: float | None = None,
        **values: object,
    ) -> None:
        super().__init__(kind)
        self.kind = kind
        self.said = said
        self.status = status
        self.wait = wait
        self.values = values
        self.model: str | None = None  # the one that failed, if any was asked

    def explain(self, language: str) -> Markdown:
        return text(self.kind, language, **self.values)
