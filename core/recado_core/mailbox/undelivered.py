"""The outbox as stored data: what waits for an app that is switched off, and what failed."""

import contextlib

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import PLATFORMS, Outgoing
from recado_core.process.resources import Resources
from recado_core.storage.declared import (
    Backup,
    Because,
    Data,
    Every,
    Exporting,
    Forgetting,
    Restoring,
    Rows,
)
from recado_core.storage.lease import LeaseTaken
from recado_core.storage.store import Store

MOST_WAITING = 100  # for an app that is switched off. One that is only down loses nothing


async def bound(resources: Resources) -> None:
    store = resources.store
    for platform in set(PLATFORMS) - set(resources.settings.platforms):
        if (excess := await outbox.length(store, platform) - MOST_WAITING) <= 0:
            continue
        with contextlib.suppress(LeaseTaken):  # a gateway with other settings is delivering them
            async with resources.leases.hold(f"gateway:{platform}") as lease:
                batch = lease.batch()
                for position, message in await outbox.waiting(store, platform, min(excess, 2000)):
                    outbox.note_failure(batch, message, f"{platform} is switched off")
                    outbox.settle(batch, position, message)
                await lease.release(batch)


async def _all_waiting(store: Store) -> list[tuple[str, Outgoing]]:
    return [one for platform in PLATFORMS for one in await outbox.waiting(store, platform)]


async def _forget(event: Forgetting) -> None:
    def chosen(one: Outgoing) -> bool:
        return event.covers(one.audience, one.account, one.chat.private) and event.matches(
            one.wording
        )

    await outbox.drop_failures(event.batch, lambda failure: chosen(failure.message))
    for position, message in await _all_waiting(event.store):
        # What was sent since the request is Recado's answer to it.
        if int(position.partition("-")[0]) < event.origin.at * 1000 and chosen(message):
            outbox.settle(event.batch, position, message)


async def _after_a_restore(event: Restoring) -> None:
    for position, message in await _all_waiting(event.store):
        if message.wording:
            outbox.note_failure(event.batch, message, "it was in a backup, and may have gone since")
            event.held_back["messages that had not yet gone, which the console can send"] += 1
        outbox.settle(event.batch, position, message)


async def _export(event: Exporting) -> Rows:
    messages = [failure.message for failure in await outbox.failures(event.store)]
    messages += [message for _, message in await _all_waiting(event.store)]
    return [
        {"text": one.text}
        for one in messages
        if event.covers(one.audience, one.account, one.chat.private)
    ]


_BY_ACCOUNT = Because("Each is addressed to a chat, and found by its account.")
DATA = Data(
    name="messages that are not delivered",
    keys=("outbox:*", "placed:*"),
    forget=_forget,
    link=_BY_ACCOUNT,
    unlink=_BY_ACCOUNT,
    export=_export,
    retention=Every(2, bound),
    backup=Backup.ALWAYS,
    restore=_after_a_restore,
)
