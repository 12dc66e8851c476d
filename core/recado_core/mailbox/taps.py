"""What a button carries, as a type."""

from typing import Any, ClassVar, Self

from recado_core.mailbox.messages import Button
from recado_core.storage.records import Value


class Tap(Value):
    """A kind of button. Its data is its `kind` and then its fields, in order, between colons.

    Buttons stay on phones, so a new field goes last and has a default. Only the last may hold a
    colon, and Telegram takes 64 bytes in all.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, *, kind: str, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.kind = kind

    @property
    def data(self) -> str:
        values = ("" if value is None else str(value) for value in dict(self).values())
        return f"{self.kind}:{':'.join(values).rstrip(':')}"

    def button(self, label: str) -> Button:
        return Button(label=label, data=self.data)

    @classmethod
    def parse(cls, fields: str) -> Self:
        """Read what follows the kind. Raises `ValidationError`."""
        values = zip(cls.model_fields, fields.split(":", len(cls.model_fields) - 1), strict=False)
        return cls.model_validate({name: value for name, value in values if value})
