"""Reading a platform's outbox and previews, and handing each to its chat's lane."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from recado_bot.adapters.base import Adapter, PlatformError, SlowDown
from recado_bot.delivery.attempts import DeliveryState
from recado_bot.delivery.lane import Lane
from recado_bot.delivery.throttle import Window
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat, Preview
from recado_core.oversight.redaction import Redactor
from recado_core.process.background import alongside, cancel, log_failure, repeat
from recado_core.settings import Settings
from recado_core.storage.lease import Lease, LeaseLost

log = logging.getLogger(__name__)

_IDLE_SECONDS = 65  # a group's lane must outlive its one-minute window
_TYPING_PER_SECOND = 10
_SUPERSEDED_KEPT = 2000


class Delivery:
    def __init__(
        self, adapter: Adapter, lease: Lease, settings: Settings, is_up: Callable[[], bool]
    ) -> None:
        self._adapter = adapter
        self._store = lease.store
        overall = Window(adapter.limits.sends_per_second, 1)
        self._shared = DeliveryState(adapter, lease, overall, settings, is_up, Redactor(settings))
        self._typing = Window(2 * _TYPING_PER_SECOND, 1)
        self._lanes: dict[str, Lane] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._position = "0"

    async def run(self) -> None:
        try:
            async with alongside(repeat("Previews", self._read_previews, 0.5)):
                await repeat("Reading the outbox", self._read_outbox, 0.5)
        finally:
            await cancel(self._tasks)

    def show_typing(self, chat: Chat) -> None:
        quiet = (lane := self._lanes.get(chat.id)) and lane.attempts.quiet_until > time.monotonic()
        if not quiet and self._typing.has_spare() and self._shared.overall.has_spare():
            self._typing.note()
            self._keep(asyncio.create_task(self._type(chat)))

    async def _type(self, chat: Chat) -> None:
        try:
            await self._adapter.show_typing(chat)
        except SlowDown as error:
            self._lane(chat).attempts.slow_down(error)
        except PlatformError as error:
            log.debug("Could not show typing: %s", error)

    async def _read_outbox(self) -> None:
        superseded = self._shared.superseded
        while True:
            for position, message in await outbox.read(
                self._store, self._adapter.platform, self._position
            ):
                self._position = position
                if message.supersedes:  # a preview can still be on its way
                    superseded[message.supersedes] = None
                    if len(superseded) > _SUPERSEDED_KEPT:
                        superseded.popitem(last=False)
                lane = self._lane(message.chat)
                lane.messages.append((position, message))
                lane.wake.set()

    async def _read_previews(self) -> None:
        async for preview in outbox.previews(self._store, self._adapter.platform):
            self._offer(preview)

    def _offer(self, preview: Preview) -> None:
        if not preview.text:
            self.show_typing(preview.chat)
        elif self._adapter.limits.preview_seconds is not None:
            lane = self._lane(preview.chat)
            lane.previews.offer(preview)
            lane.wake.set()

    def _lane(self, chat: Chat) -> Lane:
        if chat.id not in self._lanes:
            self._lanes[chat.id] = Lane(self._shared, private=chat.private)
            self._keep(asyncio.create_task(self._run_lane(chat.id)))
        return self._lanes[chat.id]

    async def _run_lane(self, chat: str) -> None:
        with contextlib.suppress(LeaseLost):  # the gateway is about to stop this delivery
            await self._lanes[chat].run(_IDLE_SECONDS)
            del self._lanes[chat]

    def _keep(self, task: asyncio.Task[None]) -> None:
        def done(_: object) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                log_failure("A delivery", error)

        self._tasks.add(task)
        task.add_done_callback(done)
