"""Work in progress in one chat. A preview is silent, and is deleted when its answer comes.

The answer is always a new message, because an edit would not reach a locked phone.
"""

import contextlib
import logging
import time
from collections.abc import Sequence
from functools import partial

from recado_bot.adapters.base import Part, PlatformError, Refused, SlowDown
from recado_bot.delivery.attempts import Attempts, DeliveryState
from recado_bot.delivery.throttle import Window
from recado_bot.rendering.markdown import render
from recado_bot.rendering.splitting import split
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat, Preview
from recado_core.process.background import log_failure
from recado_core.storage.lease import LeaseLost
from recado_core.storage.store import patiently

log = logging.getLogger(__name__)

_GROUP_SECONDS = 6
_TRIES = 3  # the answer is waiting


class Previews:
    def __init__(
        self, shared: DeliveryState, attempts: Attempts, windows: Sequence[Window]
    ) -> None:
        self._shared = shared
        self._adapter = shared.adapter
        self._attempts = attempts
        self._windows = windows
        self.waiting: dict[str, Preview] = {}
        self.next_at = 0.0
        self._begun: set[str] = set()
        self._maybe_shown: dict[str, Part] = {}  # those whose send got no answer, by handle

    def offer(self, preview: Preview) -> None:
        if preview.handle in self._shared.superseded:
            return
        self.waiting[preview.handle] = preview
        if preview.handle not in self._begun:
            self._begun.add(preview.handle)
            start = time.monotonic() + self._adapter.limits.preview_after_seconds
            self.next_at = max(self.next_at, start)

    async def show_next(self) -> None:
        """Try once to show the next preview, if there is room to spare."""
        preview = self.waiting.pop(next(iter(self.waiting)))
        spare = all(window.has_spare() for window in self._windows)
        if preview.handle in self._shared.superseded or not spare:
            return
        chat, pause = preview.chat, self._adapter.limits.preview_seconds or 0
        shown = await self._placed(preview.handle)
        for window in self._windows:
            window.note()
        try:
            if not (bodies := split(render(preview.text), self._adapter.fits)):
                return
            part = Part(f"{preview.handle}-p", bodies[0], reply_to=preview.reply_to, silent=True)
            if chat.private and not await self._adapter.is_private(chat):
                return
            if shown:
                await self._adapter.edit(chat, shown.message, part)
            else:
                batch = self._shared.lease.batch()
                outbox.place(batch, preview.handle, await self._adapter.send(chat, part))
                await patiently(batch.commit)
        except SlowDown as error:
            self._attempts.slow_down(error)
        except PlatformError as error:
            log.info("Dropped a preview: %s", error)
            if not (shown or isinstance(error, Refused)):
                self._maybe_shown[preview.handle] = part
        except LeaseLost:
            raise
        except Exception as error:  # noqa: BLE001 - a bad preview must not end its chat's lane
            log_failure("A preview", error)
        self.next_at = time.monotonic() + (pause if chat.private else _GROUP_SECONDS)

    async def remove(self, chat: Chat, handle: str) -> None:
        persist = partial(self._attempts.persist, tries=_TRIES)
        self.waiting.pop(handle, None)
        self._begun.discard(handle)
        unsure, placed = self._maybe_shown.pop(handle, None), await self._placed(handle)
        with contextlib.suppress(Refused):  # it is already gone, or too old to delete
            if placed:
                await persist(partial(self._adapter.delete, chat, placed.message))
            elif unsure and (
                not chat.private or await persist(partial(self._adapter.is_private, chat))
            ):
                # A platform that drops repeats answers one with the first message's id.
                sent = await self._attempts.persist(
                    partial(self._adapter.send, chat, unsure), self._windows, _TRIES
                )
                await persist(partial(self._adapter.delete, chat, sent))

    async def _placed(self, handle: str) -> outbox.Placed | None:
        return await patiently(partial(outbox.placed, self._shared.lease.store, handle))
