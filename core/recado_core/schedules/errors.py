"""Why a schedule is refused."""

from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown


class BadSchedule(Exception):
    """`key` names an entry of the catalogue. As a string, it is plain English."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(label(key, "en", **values))
        self.key = key
        self.values = values

    def explain(self, language: str) -> Markdown:
        return text(self.key, language, **self.values)
