"""Delivery to one chat. Each chat has a lane, so one that is stuck delays no other."""

import asyncio
import contextlib
import logging
import time
from collections import OrderedDict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from recado_bot.adapters.base import (
    Adapter,
    ChatMoved,
    MessageGone,
    Part,
    PlatformError,
    Refused,
    SlowDown,
)
from recado_bot.delivery.parts import mentions_in, parts_of
from recado_bot.delivery.throttle import Window
from recado_bot.rendering.markdown import render
from recado_bot.rendering.splitting import split
from recado_bot.rendering.styled import Styled
from recado_core.identity import groups
from recado_core.identity.ids import MessageId
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat, Outgoing, Preview
from recado_core.settings import Settings
from recado_core.storage.lease import Lease
from recado_core.storage.store import Batch, patiently
from recado_core.text.catalogue import text

log = logging.getLogger(__name__)
T = TypeVar("T")

# An edit makes no sound on a phone. After a long wait, the answer comes as a new message.
_EDIT_IN_PLACE_SECONDS = 30
_GROUP_PREVIEW_SECONDS = 6
_LONGEST_PAUSE = 30


@dataclass
class Shared:
    """What all of a platform's lanes have in common."""

    adapter: Adapter
    lease: Lease
    overall: Window
    settings: Settings
    superseded: OrderedDict[str, None] = field(default_factory=OrderedDict)


class Lane:
    def __init__(self, shared: Shared, *, private: bool) -> None:
        self._shared = shared
        self._adapter = shared.adapter
        self._store = shared.lease.store
        per_minute = None if private else shared.adapter.limits.group_sends_per_minute
        self._windows = [Window(per_minute, 60)] if per_minute else []
        self._windows.append(shared.overall)
        self.messages: deque[tuple[str, Outgoing]] = deque()
        self.previews: dict[str, Preview] = {}
        self.wake = asyncio.Event()
        self.quiet_until = 0.0  # set by a 429
        self._next_preview = 0.0
        self._maybe_shown: dict[str, Part] = {}  # previews whose send got no answer, by handle

    async def run(self, idle_seconds: float) -> None:
        """Returns once it has had nothing to do for `idle_seconds`."""
        while True:
            self.wake.clear()
            pause = max(self._next_preview, self.quiet_until) - time.monotonic()
            if self.messages:
                await self._settle(*self.messages[0])
                self.messages.popleft()
            elif self.previews and pause <= 0:
                await self._show(self.previews.pop(next(iter(self.previews))))
            else:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(pause if self.previews else idle_seconds):
                        await self.wake.wait()
                if not (self.wake.is_set() or self.previews):
                    return

    async def _settle(self, position: str, message: Outgoing) -> None:
        batch = self._shared.lease.batch()
        try:
            await self._follow_and_deliver(message, batch)
        except Refused as error:
            log.warning(
                "Could not deliver to %s:%s: %s", message.chat.platform, message.chat.id, error
            )
            outbox.note_failure(batch, message, str(error))
            if message.file:
                # The text may be a card that asks about the file, so it must not go without it.
                notice = text(
                    "file_not_sent", message.language, name=message.file.name, reason=error
                )
                outbox.send(batch, Outgoing(chat=message.chat, text=notice))
        outbox.settle(batch, position, message)
        await patiently(batch.commit)

    async def _follow_and_deliver(self, message: Outgoing, batch: Batch) -> None:
        """Work that was stored before a group moved still names its old chat."""
        if message.chat.private:
            return await self._deliver(message, batch)
        chat = await patiently(partial(groups.current_chat, self._store, message.chat))
        try:
            await self._deliver(_moved(message, chat), batch)
        except ChatMoved as moved:
            new = chat.but(id=moved.new_id)
            await patiently(partial(groups.move, self._store, self._shared.settings, chat.id, new))
            await self._deliver(_moved(message, new), batch)

    async def _deliver(self, message: Outgoing, batch: Batch) -> None:
        chat = message.chat
        if message.deletes:
            with contextlib.suppress(Refused):  # most apps let a bot do this only in some chats
                await self._persist(partial(self._adapter.delete, chat, message.deletes), [])
        mentions = await patiently(partial(mentions_in, self._store, message))
        parts = await parts_of(message, mentions, self._adapter, self._shared.settings.files_dir)
        done = await patiently(partial(outbox.parts_sent, self._store, message))
        rewrites = await self._message_to_rewrite(message, parts) if done == 0 else None
        for number, part in list(enumerate(parts))[done:]:
            await self._require_private(chat)
            sent = await self._put(chat, part, rewrites if number == 0 else None)
            if number < len(parts) - 1:
                progress = self._shared.lease.batch()
                outbox.note_parts_sent(progress, message, number + 1)
                await patiently(progress.commit)
            elif message.handle:
                outbox.place(batch, message.handle, sent)
        if message.supersedes:
            outbox.unplace(batch, message.supersedes)

    async def _message_to_rewrite(self, message: Outgoing, parts: list[Part]) -> MessageId | None:
        """Also removes a preview that will not be rewritten."""
        if message.supersedes:
            await self._find_preview(message.chat, message.supersedes)
        if message.supersedes and (preview := await self._placed(message.supersedes)):
            recent = time.time() - preview.at < _EDIT_IN_PLACE_SECONDS
            if parts and not message.file and recent:
                return preview.message
            with contextlib.suppress(Refused):  # already gone, or too old to delete
                await self._persist(
                    partial(self._adapter.delete, message.chat, preview.message), []
                )
        if message.handle and not message.file and (earlier := await self._placed(message.handle)):
            return earlier.message
        return message.rewrites

    async def _find_preview(self, chat: Chat, handle: str) -> None:
        """A platform that drops repeats answers one with the first message's id."""
        if (part := self._maybe_shown.pop(handle, None)) and not await self._placed(handle):
            with contextlib.suppress(Refused):  # then the answer is simply sent anew
                await self._require_private(chat)
                sent = await self._persist(partial(self._adapter.send, chat, part), self._windows)
                batch = self._shared.lease.batch()
                outbox.place(batch, handle, sent)
                await patiently(batch.commit)

    async def _require_private(self, chat: Chat) -> None:
        if chat.private and not await self._persist(partial(self._adapter.is_private, chat), []):
            raise Refused("the chat is no longer private")

    async def _placed(self, handle: str) -> outbox.Placed | None:
        return await patiently(partial(outbox.placed, self._store, handle))

    async def _put(self, chat: Chat, part: Part, rewrites: MessageId | None) -> MessageId:
        try:
            if rewrites:
                with contextlib.suppress(MessageGone):  # then it is sent anew
                    await self._persist(
                        partial(self._adapter.edit, chat, rewrites, part), self._windows
                    )
                    return rewrites
            return await self._persist(partial(self._adapter.send, chat, part), self._windows)
        except Refused as error:
            if isinstance(error, ChatMoved) or not (part.body.spans or rewrites):
                raise
            log.info("Sending a message again, plain: %s", error)
        links = "".join(f"\n{span.value}" for span in part.body.spans if span.style == "link")
        plain = Styled(part.body.text + links)
        plain = plain if self._adapter.fits(plain) else Styled(part.body.text)
        return await self._put(
            chat, replace(part, body=plain), rewrites if part.body.spans else None
        )

    async def _persist(self, action: Callable[[], Awaitable[T]], windows: list[Window]) -> T:
        """Try until it works or is refused."""
        pause = 0.25
        while True:
            if (quiet := self.quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(quiet)
            await patiently(self._shared.lease.check)
            for window in windows:
                await window.take()
            try:
                return await action()
            except SlowDown as error:
                self.quiet_until = time.monotonic() + error.seconds
            except Refused:
                raise
            except PlatformError as error:
                log.warning("Will try %s again in %g s: %s", self._adapter.platform, pause, error)
                await asyncio.sleep(pause)
                pause = min(pause * 2, _LONGEST_PAUSE)

    async def _show(self, preview: Preview) -> None:
        """One try, and only with room to spare."""
        spare = all(window.has_spare() for window in self._windows)
        if preview.handle in self._shared.superseded or not spare:
            return
        chat, pause = preview.chat, self._adapter.limits.preview_seconds or 0
        if not (bodies := split(render(preview.text), self._adapter.fits)):
            return
        part = Part(key=f"{preview.handle}-p", body=bodies[0], reply_to=preview.reply_to)
        shown = await self._placed(preview.handle)
        for window in self._windows:
            window.note()
        try:
            if chat.private and not await self._adapter.is_private(chat):
                return
            if shown:
                await self._adapter.edit(chat, shown.message, part)
            else:
                batch = self._shared.lease.batch()
                outbox.place(batch, preview.handle, await self._adapter.send(chat, part))
                await patiently(batch.commit)
        except SlowDown as error:
            self.quiet_until = time.monotonic() + error.seconds
        except PlatformError as error:
            log.info("Dropped a preview: %s", error)
            if not (shown or isinstance(error, Refused)):
                self._maybe_shown[preview.handle] = part
        self._next_preview = time.monotonic() + (pause if chat.private else _GROUP_PREVIEW_SECONDS)


def _moved(message: Outgoing, chat: Chat) -> Outgoing:
    """The old chat's message ids name other messages in the new one."""
    if chat == message.chat:
        return message
    return message.but(
        chat=chat, reply_to=None, deletes=None, rewrites=None, handle=None, supersedes=None
    )
