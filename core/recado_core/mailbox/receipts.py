"""Receipts: what code tells a person about a call, whatever the model goes on to say."""

from recado_core.mailbox.messages import Button
from recado_core.storage.records import Text, Value


class Receipt(Value):
    """What a person is shown of something that was done.

    It reaches the phone in one message with the model's words.
    """

    text: Text = ""  # Markdown. Empty where a message of its own will say it
    buttons: tuple[Button, ...] = ()
    about: Text = ""  # tells its buttons from those of another receipt in that message
    aside: Text = ""  # Markdown for the phone alone, which is neither remembered nor read aloud
