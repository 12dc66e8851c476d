"""Delivery to one chat. Each chat has a lane, so one that is stuck delays no other."""

import asyncio
import contextlib
import logging
import time
from collections import deque
from dataclasses import replace
from functools import partial

from recado_bot.adapters.base import (
    ChatClosed,
    ChatMoved,
    HasReactions,
    MessageGone,
    Part,
    PlatformError,
    Refused,
    ThreadGone,
)
from recado_bot.delivery import failures
from recado_bot.delivery.attempts import FILE_TRIES, Attempts, DeliveryState, GaveUp
from recado_bot.delivery.parts import file_part, mentions_in, text_parts
from recado_bot.delivery.previews import Previews
from recado_bot.delivery.throttle import Window
from recado_bot.rendering.styled import Styled
from recado_core.identity import contacts, groups
from recado_core.identity.ids import MessageId
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat, Outgoing
from recado_core.process.background import cancel, log_failure
from recado_core.storage.lease import LeaseLost
from recado_core.storage.store import Batch, patiently

log = logging.getLogger(__name__)

_FILE_KEEPS_ITS_PLACE_SECONDS = 3  # then the words behind it go ahead
_MOST_DETOURS = 4
_OF_THE_CHAT = (ChatClosed, ChatMoved, ThreadGone)  # no change to the message would help


class _FileRefused(Exception):
    def __init__(self, cause: Refused) -> None:
        self.cause = cause


class Lane:
    def __init__(self, shared: DeliveryState, *, private: bool) -> None:
        self._shared = shared
        self._adapter = shared.adapter
        self._store = shared.lease.store
        per_minute = None if private else shared.adapter.limits.group_sends_per_minute
        self._windows = [Window(per_minute, 60)] if per_minute else []
        self._windows.append(shared.overall)
        self.attempts = Attempts(shared)
        self.previews = Previews(shared, self.attempts, self._windows)
        self.messages: deque[tuple[str, Outgoing]] = deque()
        self.wake = asyncio.Event()
        self._under_way: set[asyncio.Task[None]] = set()
        self._uploading = asyncio.Semaphore(2)  # so a small file can pass a large one

    async def run(self, idle_seconds: float) -> None:
        """Deliver messages until there has been nothing to do for `idle_seconds`."""
        try:
            while True:
                self.wake.clear()
                pause = max(self.previews.next_at, self.attempts.quiet_until) - time.monotonic()
                if self.messages:
                    await self._start(*self.messages.popleft())
                elif self.previews.waiting and pause <= 0:
                    await self.previews.show_next()
                else:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(
                            pause if self.previews.waiting else idle_seconds
                        ):
                            await self.wake.wait()
                    if not (self.wake.is_set() or self.previews.waiting or self._under_way):
                        return
        finally:
            await cancel(self._under_way)

    async def _start(self, position: str, message: Outgoing) -> None:
        """Begin to deliver a message.

        Returns once the next message may go, which a slow file does not wait for.
        """
        passable = asyncio.Event()
        self._under_way.add(task := asyncio.create_task(self._settle(position, message, passable)))
        task.add_done_callback(self._under_way.discard)
        task.add_done_callback(lambda _: passable.set())
        await passable.wait()

    async def _settle(self, position: str, message: Outgoing, passable: asyncio.Event) -> None:
        shared = self._shared
        batch = shared.lease.batch()
        with contextlib.suppress(LeaseLost):  # the gateway is about to stop this delivery
            try:
                await self._follow_and_deliver(message, batch, passable)
            except _FileRefused as refused:
                await patiently(
                    partial(failures.report, batch, shared, message, refused.cause, of_file=True)
                )
            except Refused as error:
                if message.wording and not await patiently(
                    partial(failures.send_another_way, batch, shared, message, error)
                ):
                    await patiently(partial(failures.report, batch, shared, message, error))
            except LeaseLost:
                raise
            except Exception as error:  # noqa: BLE001 - one bad message must not block its chat
                log_failure("A delivery", error)
                await patiently(
                    partial(failures.report, batch, shared, message, Refused(type(error).__name__))
                )
            outbox.settle(batch, position, message)
            await patiently(batch.commit)

    async def _follow_and_deliver(
        self, message: Outgoing, batch: Batch, passable: asyncio.Event
    ) -> None:
        """Work that was stored before a chat moved, or its thread went, still names the old one."""
        chat = message.chat
        if not chat.private:
            current = await patiently(partial(groups.current_chat, self._store, chat))
            chat = chat if current == chat else current.but(thread=None)
        for _ in range(_MOST_DETOURS):
            try:
                return await self._deliver(failures.readdressed(message, chat), batch, passable)
            except ChatMoved as moved:
                old, chat = chat.id, chat.but(id=moved.new_id, thread=None)
                if not chat.private:
                    await patiently(
                        partial(groups.move, self._store, self._shared.settings, old, chat)
                    )
            except ThreadGone as gone:
                if chat.thread is None:
                    raise ChatClosed(str(gone)) from None
                chat = chat.but(thread=None)
        raise ChatClosed("the chat keeps moving")

    async def _deliver(self, message: Outgoing, batch: Batch, passable: asyncio.Event) -> None:
        await self._tidy(message, batch)
        done = await patiently(partial(outbox.parts_sent, self._store, message))
        if not message.file:
            return await self._send_text(message, done, batch)
        if done and not await patiently(partial(outbox.owes_file, self._store, message)):
            return await self._send_text(message, done, batch)
        upload = asyncio.create_task(self._send_file(message))
        try:
            if len(self._under_way) == 1:  # or the line has already proved slow
                await asyncio.wait([upload], timeout=_FILE_KEEPS_ITS_PLACE_SECONDS)
            if message.buttons:  # a card may ask about its file, so it must not go without it
                if not upload.done():
                    passable.set()
                await upload
            elif upload.done() and isinstance(upload.exception(), _OF_THE_CHAT):
                await upload
            if message.text:
                progress = self._shared.lease.batch()
                if not upload.done() or upload.exception():
                    outbox.note_file_owed(progress, message)
                outbox.note_parts_sent(progress, message, done := max(done, 1))
                await patiently(progress.commit)
                await self._send_text(message, done, batch, last=upload.done())
            if not upload.done():
                passable.set()
            await upload
        finally:
            await cancel([] if upload.done() else [upload])

    async def _tidy(self, message: Outgoing, batch: Batch) -> None:
        """What it does to other messages. None of that is worth losing it for."""
        chat = message.chat
        if message.deletes:
            with contextlib.suppress(Refused):  # most apps let a bot do this only in some chats
                await self.attempts.persist(partial(self._adapter.delete, chat, message.deletes))
        if message.supersedes:
            await self.previews.remove(chat, message.supersedes)
            outbox.unplace(batch, message.supersedes)
        has_room = self.attempts.quiet_until < time.monotonic()
        if (reaction := message.reaction) and has_room and isinstance(self._adapter, HasReactions):
            try:
                await self._adapter.react(chat, reaction.message, reaction.emoji)
            except PlatformError as error:
                log.info("Dropped a reaction: %s", error)

    async def _send_file(self, message: Outgoing) -> None:
        async with self._uploading:
            try:
                await self._require_private(message.chat)
                part = await file_part(message, self._adapter, self._shared.settings.files_dir)
                send = partial(self._adapter.send, message.chat, part)
                await self.attempts.persist(send, self._windows, FILE_TRIES)
            except _OF_THE_CHAT:
                raise
            except Refused as error:
                raise _FileRefused(error) from None

    async def _send_text(
        self, message: Outgoing, done: int, batch: Batch, *, last: bool = True
    ) -> None:
        """Send the parts of a text that are not yet out.

        `done` counts the parts that are out, of which a file is the first.
        """
        mentions = await patiently(partial(mentions_in, self._store, message))
        parts = list(
            enumerate(text_parts(message, mentions, self._adapter), 1 if message.file else 0)
        )
        for number, part in (pair for pair in parts if pair[0] >= done):
            await self._require_private(message.chat)
            rewrites = await self._message_to_rewrite(message) if number == 0 else None
            sent = await self._put(message.chat, part, rewrites)
            final = number == parts[-1][0]
            progress = batch if final and last else self._shared.lease.batch()
            outbox.note_parts_sent(progress, message, number + 1)
            if final:
                contacts.note_open(progress, message.chat, message.audience)
                if message.handle:
                    outbox.place(progress, message.handle, sent)
            if progress is not batch:
                await patiently(progress.commit)

    async def _message_to_rewrite(self, message: Outgoing) -> MessageId | None:
        handle = message.handle
        earlier = await patiently(partial(outbox.placed, self._store, handle)) if handle else None
        return earlier.message if earlier else message.rewrites

    async def _require_private(self, chat: Chat) -> None:
        if chat.private and not await self.attempts.persist(
            partial(self._adapter.is_private, chat)
        ):
            raise ChatClosed.of("cause_not_private")

    async def _put(self, chat: Chat, part: Part, rewrites: MessageId | None) -> MessageId:
        persist = self.attempts.persist
        try:
            if rewrites:
                with contextlib.suppress(MessageGone):  # then it is sent anew
                    await persist(partial(self._adapter.edit, chat, rewrites, part), self._windows)
                    return rewrites
            return await persist(partial(self._adapter.send, chat, part), self._windows)
        except Refused as error:
            if isinstance(error, (GaveUp, *_OF_THE_CHAT)) or not (part.body.spans or rewrites):
                raise
            log.info("Sending a message again, plain: %s", error)
        links = "".join(f"\n{span.value}" for span in part.body.spans if span.style == "link")
        plain = Styled(part.body.text + links)
        plain = plain if self._adapter.fits(plain) else Styled(part.body.text)
        return await self._put(
            chat, replace(part, body=plain), rewrites if part.body.spans else None
        )
