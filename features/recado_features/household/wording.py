"""Sending one message to several people, and what its sender is shown: exactly what left."""

from collections import defaultdict

from recado_core.mailbox.messages import File
from recado_core.text.catalogue import text
from recado_features.household.door import Crossing, Door, DoorClosed, quoted


async def send_to_all(
    doors: list[Door], words: str, language: str, *, file: File | None = None, is_own_words: bool
) -> tuple[str, str]:
    """Send a message, and give its receipt and the model's result.

    Raises `DoorClosed` if it goes to no one.
    """
    reached: dict[Crossing, list[str]] = defaultdict(list)
    refusals = []
    for door in doors:
        try:
            outcome = await door.send(words, file=file, is_own_words=is_own_words)
            reached[outcome].append(door.receiver.name)
        except DoorClosed as refusal:
            refusals.append(refusal)
    if not reached:
        raise refusals[0]
    left = quoted(f"{words.strip()}\n📎 {file.name}".strip() if file else words.strip())
    keys = {Crossing.DELIVERED: "message_sent", Crossing.WAITS: "message_waits"}
    parts = [
        text(keys[how], language, name=", ".join(to), text=left) for how, to in reached.items()
    ]
    waits = Crossing.WAITS in reached
    result = "It waits until they agree to hear from this person." if waits else "Delivered."
    if refusals:
        result += f" But {len(refusals)} did not get it, as the receipt says."
    return "\n\n".join([*parts, *(refusal.explain(language) for refusal in refusals)]), result
