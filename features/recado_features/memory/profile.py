"""A name, a place and a language are settings and not notes, so that each is stored once."""

from collections.abc import Mapping

from recado_core.mailbox.messages import Origin
from recado_core.storage.store import Batch
from recado_features.preferences import profile


def hand_over(batch: Batch, origin: Origin, found: Mapping[str, str]) -> None:
    if found:
        wanted = profile.WantedProfile(
            name=found.get("name"),
            place=found.get("town") or found.get("timezone"),
            language=found.get("language"),
        )
        profile.SET.post(batch, origin.conversation, origin.but(message_id=None), wanted)
