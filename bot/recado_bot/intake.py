"""Intake: each event is judged and committed once, in its chat's order."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import redis

from recado_bot.adapters.base import Event
from recado_bot.admission import route
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Incoming, Outgoing, Press
from recado_core.settings import Settings
from recado_core.storage import disk
from recado_core.storage.lease import Lease, LeaseLost
from recado_core.storage.store import Batch, Conflict, patiently
from recado_core.text import catalogue
from recado_core.text.catalogue import language_of

log = logging.getLogger(__name__)

_SEEN_KEPT = 5000  # a platform repeats only what it sent last
_CHATS_AT_ONCE = 25


class Intake:
    def __init__(
        self, settings: Settings, lease: Lease, on_queued: Callable[[Incoming], None]
    ) -> None:
        self._settings = settings
        self._lease = lease
        self._on_queued = on_queued
        self._slots = asyncio.Semaphore(_CHATS_AT_ONCE)

    async def accept(self, events: Sequence[Event]) -> list[str | None]:
        """Chats are taken side by side, so that a burst shares its fsyncs."""
        await disk.wait_for_reserve(self._settings)
        notices: list[str | None] = [None] * len(events)
        by_chat = defaultdict(list)
        for position, event in enumerate(events):
            by_chat[event.chat.id].append(position)

        async def take_in_order(positions: list[int]) -> None:
            async with self._slots:
                for position in positions:
                    notices[position] = await patiently(partial(self._take, events[position]))

        async with asyncio.TaskGroup() as group:
            for positions in by_chat.values():
                group.create_task(take_in_order(positions))
        return notices

    async def _take(self, event: Event) -> str | None:
        seen = f"seen:{event.chat.platform}"

        def marked_seen() -> Batch:
            batch = self._lease.batch()
            batch.require("ZSCORE", seen, event.event_id, equals=None)
            batch.add("ZADD", seen, time.time(), event.event_id)
            batch.add("ZREMRANGEBYRANK", seen, 0, -_SEEN_KEPT - 1)
            return batch

        while await self._lease.store.redis.zscore(seen, event.event_id) is None:
            try:
                return await self._commit(event, marked_seen())
            except (LeaseLost, redis.RedisError):
                raise
            except Conflict as conflict:
                log.debug("Judging an event again: %r", conflict)
            except Exception:
                # The platform would offer it for ever, and nothing behind it would get in.
                log.exception("Could not take an event in %s", event.chat.address)
                batch = marked_seen()
                if isinstance(event, Press) or (
                    isinstance(event, Incoming) and (event.chat.private or event.addressed)
                ):
                    notice = catalogue.text("intake_failed", language_of(event.sender.language))
                    outbox.send(batch, Outgoing(chat=event.chat, text=notice))
                await batch.commit()
        return None

    async def _commit(self, event: Event, batch: Batch) -> str | None:
        outcome = await route(batch, self._settings, event)
        await batch.commit()
        if outcome.queued and isinstance(event, Incoming):
            self._on_queued(event)
        return outcome.notice
