"""What a call comes to, besides a plain result for the model."""

from dataclasses import dataclass

from recado_core.mailbox.receipts import Receipt


@dataclass(frozen=True)
class Done:
    """It was done, and the person gets a receipt."""

    result: str  # for the model
    receipt: Receipt


@dataclass(frozen=True)
class Failed:
    """It ran and has a result, as a command with an error does, but no one would call it done."""

    result: str


@dataclass(frozen=True)
class Concluded:
    """The model ended its task with this call."""

    result: str
    answer: str = ""


Outcome = str | Done | Failed | Concluded
