"""What a sender is shown: exactly what left."""

from recado_core.mailbox.messages import File
from recado_core.text.catalogue import text
from recado_features.household.door import Crossing, Door, quoted


def receipt(door: Door, outcome: Crossing, words: str, file: File | None, language: str) -> str:
    left = f"{words.strip()}\n📎 {file.name}".strip() if file else words.strip()
    key = "message_sent" if outcome is Crossing.DELIVERED else "message_waits"
    return text(key, language, name=door.receiver.name, text=quoted(left))
