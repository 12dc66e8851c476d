"""Providers' failures, in words that a person can act on."""

from recado_core.markdown import Markdown
from recado_core.texts import text


class ModelError(Exception):
    """`kind` names an entry of the catalogue."""

    def __init__(self, kind: str, **values: object) -> None:
        super().__init__(kind)
        self.kind = kind
        self.values = values

    def explain(self, language: str) -> Markdown:
        return text(self.kind, language, **self.values)
