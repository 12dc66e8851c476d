"""Messages that arrive during the set-up. They wait on disk until it is known who the owner is."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from recado_bot.adapters.base import Event
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.records import Record

log = logging.getLogger(__name__)


class _Held(Record):
    event: Event


def _file(settings: Settings) -> Path:
    return settings.home / "setup-messages.jsonl"


def keep(settings: Settings, events: Sequence[Event]) -> None:
    if events:
        with _file(settings).open("a", encoding="utf-8") as file:
            file.writelines(f"\n{_Held(event=event).dump()}" for event in events)
            file.flush()
            os.fsync(file.fileno())


async def release(settings: Settings) -> None:
    """Hand them to intake, which drops any that it has seen. The stores must be running."""
    if not _file(settings).exists():
        return
    from recado_bot.intake import Intake

    events = []
    for line in filter(None, _file(settings).read_bytes().split(b"\n")):
        try:
            events.append(_Held.load(line.decode(errors="replace")).event)
        except ValidationError:
            log.warning("A held message was cut short by a crash. Its app will send it again.")
    async with Resources(settings) as resources, resources.leases.hold("setup", wait=True) as lease:
        await Intake(settings, lease, lambda _: None).accept(events)
    _file(settings).unlink(missing_ok=True)
