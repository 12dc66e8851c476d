"""Errors: those that a person or the model is told of, and the one that an operator can fix."""

from typing import Any, Self

from recado_core.text.catalogue import Phrase, text
from recado_core.text.markdown import Markdown, literal


class Problem(Exception):
    """Say why something cannot be done. As a string it is English, for the model and the log.

    One made with `of` keeps a text's key and values, so a person reads it in their language. Plain
    words, such as another service's own, stay as they are.
    """

    @classmethod
    def of(cls, key: str, /, **values: object) -> Self:
        return cls(Phrase(key, **values))

    @property
    def key(self) -> str | None:
        words = str(self)
        return words.key if isinstance(words, Phrase) else None

    def explain(self, language: str) -> Markdown:
        words = str(self)
        if isinstance(words, Phrase):
            return text(words.key, language, **words.values)
        return literal(words)

    def dump(self) -> Any:
        """Turn it into JSON, for another process to `load`."""
        return _dumped(str(self))

    @classmethod
    def load(cls, dumped: Any) -> Self:
        return cls(_loaded(dumped))


class Unreadable(Problem):
    """A file or a recording cannot be used. Its words complete "cannot be read: …"."""


class BadSchedule(Problem):
    """A schedule is refused."""


class SetupError(Exception):
    """Shown as one line, with no traceback. The message names the cause and the fix."""


def _dumped(words: str) -> Any:
    if not isinstance(words, Phrase):
        return words
    return {"key": words.key, "values": {k: _dumped(str(v)) for k, v in words.values.items()}}


def _loaded(dumped: Any) -> str:
    if isinstance(dumped, str):
        return dumped
    return Phrase(dumped["key"], **{k: _loaded(v) for k, v in dumped["values"].items()})
