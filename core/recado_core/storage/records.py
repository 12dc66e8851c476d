"""The base of everything that crosses Redis: versioned JSON, never a pickle."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict


def storable(text: str) -> str:
    """Replace lone surrogates, which apps, models and file names can hold but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


Text = Annotated[str, BeforeValidator(lambda v: storable(v) if isinstance(v, str) else v)]


class Value(BaseModel):
    """An immutable part of a record."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Record(Value):
    """A stored value. A field added later needs a default, so that old records still open."""

    v: int = 1

    def dump(self) -> str:
        return self.model_dump_json()

    @classmethod
    def load(cls, stored: str | bytes) -> Self:
        return cls.model_validate_json(stored)
