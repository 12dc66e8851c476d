"""What a call comes to, besides a plain result for the model."""

from dataclasses import dataclass

from recado_core.mailbox.receipts import Receipt


@dataclass(frozen=True)
class Done:
    """A call that did its work, for which the person gets a receipt."""

    result: str  # for the model
    receipt: Receipt


@dataclass(frozen=True)
class Failed:
    """A call that has a result, as a command with an error does, but that no one would call done."""

    result: str


@dataclass(frozen=True)
class Concluded:
    """The model ended its task with this call."""

    result: str
    answer: str = ""


Outcome = str | Done | Failed | Concluded
