"""The Matrix adapter."""

import asyncio
import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Awaitable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TypeVar

from recado_bot.adapters.base import (
    AppLimits,
    AppProblem,
    ChatClosed,
    Listener,
    NotConnected,
    Part,
    PlatformError,
    Refused,
    seconds_to_transfer,
)
from recado_bot.adapters.matrix import buttons, checking, content, cross_signing, session
from recado_bot.adapters.matrix.buttons import ReactionOffer
from recado_bot.adapters.matrix.content import Content
from recado_bot.adapters.matrix.receiving import MatrixReceiver
from recado_bot.adapters.matrix.rooms import Rooms
from recado_bot.adapters.matrix.session import Client, call
from recado_bot.adapters.notebook import Notebook
from recado_bot.rendering.styled import Styled
from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import Attachment, Chat, Press
from recado_core.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

# An event holds 65,536 bytes. An edit nearly doubles the content, and encryption adds a third.
_LARGEST_CONTENT = 16_000
_LONGEST_PAUSE = 60


@dataclass
class _Link:
    """A client that has synced, and so knows its rooms."""

    client: Client
    rooms: Rooms
    notebook: Notebook
    locks: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))


class MatrixAdapter:
    platform = "matrix"
    # By default Synapse takes one event in five seconds, after a burst of ten.
    limits = AppLimits(sends_per_second=20, preview_seconds=5, preview_after_seconds=6)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._synced: _Link | None = None

    def fits(self, body: Styled) -> bool:
        if len(body.text) > _LARGEST_CONTENT:
            return False
        anywhere = Chat(platform="matrix", id="")
        return len(json.dumps(content.of_text(body, anywhere))) <= _LARGEST_CONTENT

    async def check(self) -> list[AppProblem]:
        return await checking.check(self._settings)

    async def listen(self, listener: Listener) -> NoReturn:
        pause = 0.5
        while True:
            try:
                await self._connect(listener)
            except (PlatformError, TimeoutError) as error:
                await listener.report(f"cannot sync: {str(error) or 'no answer'}")
                pause = 0.5 if self._synced else min(pause * 2, _LONGEST_PAUSE)
                await self.close()
                await asyncio.sleep(getattr(error, "seconds", pause))

    async def _connect(self, listener: Listener) -> NoReturn:
        """Connect and sync.

        Each connection starts from the committed token, with a client that remembers nothing.
        """
        await self.close()
        client = self._client = session.new_client(self._settings, with_keys=True)
        await session.sign_in(client, self._settings)
        link = _Link(client, Rooms(client, listener), listener.notebook)
        receiver = MatrixReceiver(client, listener, link.rooms, self._acknowledge)
        unsigned = bool(client.olm)
        while True:
            news = await receiver.sync()
            unsigned = unsigned and not await self._cross_sign(client)
            self._synced = link
            await receiver.take(*news)
            await listener.report(None)

    async def _cross_sign(self, client: Client) -> bool:
        """Sign the bot's device.

        False if it is worth another try. The bot works with most apps even without it.
        """
        try:
            await cross_signing.sign_device(client, self._settings)
        except PlatformError as error:
            log.warning("matrix: could not cross-sign the bot's device: %s", error)
            return isinstance(error, Refused)
        return True

    async def _acknowledge(self, press: Press, notice: str) -> None:
        """Matrix has no passing notices, so it is a silent message."""
        words = content.of_text(Styled(f"{press.sender.name}: {notice}"), press.chat, silent=True)
        words = content.placed(words, press.chat, None)
        try:
            await self._post(press.chat, words, press.event_id)
        except PlatformError as error:  # the press itself is safe
            log.info("Could not acknowledge a reaction: %s", error)

    async def send(self, chat: Chat, part: Part) -> MessageId:
        link, offer = self._link, ReactionOffer(thread=chat.thread).replaced_by(part)
        room = await link.rooms.to_write_in(chat.id)
        if len(room.users) == 1:  # the homeserver would take it, and no one would read it
            raise ChatClosed.of("cause_room_left")
        if part.file:
            upload = content.of_file(link.client, *part.file, encrypt=room.encrypted)
            body = await _in_time(upload, len(part.file[1]))
            body = content.as_voice(body, part.voice) if part.voice else body
        else:
            body = content.of_text(offer.explained(part.body), chat, silent=part.silent)
        sent = await self._post(chat, content.placed(body, chat, part.reply_to), part.key)
        if offer.choices:
            await self._seed(chat, sent, await buttons.load(link.notebook, sent) or offer)
        return sent

    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None:
        before = await buttons.load(self._link.notebook, message)
        offer = (before or ReactionOffer(thread=chat.thread)).replaced_by(part)
        body = content.as_edit(
            content.of_text(offer.explained(part.body), chat, silent=part.silent), message
        )
        await self._post(chat, body, f"{part.key} {json.dumps(body)}")
        if before or offer.choices:
            await self._seed(chat, message, offer)

    async def _seed(self, chat: Chat, message: MessageId, offer: ReactionOffer) -> None:
        """Make the bot's reactions match the offer. After a rate limit it goes on where it was."""
        notebook, seeds = self._link.notebook, dict(offer.seeds)
        keys = [choice.key for choice in offer.choices]
        await buttons.save(notebook, message, offer)
        for key in [*(k for k in keys if k not in seeds), *(k for k in seeds if k not in keys)]:
            try:
                if key in seeds:
                    await self.delete(chat, MessageId(seeds.pop(key)))
                else:
                    seeds[key] = await self._annotate(chat, message, key)
            except Refused as error:  # people can still add the reaction themselves
                log.info("Could not change a reaction: %s", error)
            await buttons.save(notebook, message, offer.but(seeds=seeds))

    async def react(self, chat: Chat, message: MessageId, emoji: str) -> None:
        await self._annotate(chat, message, emoji)

    async def _annotate(self, chat: Chat, message: MessageId, key: str) -> MessageId:
        relation = {"rel_type": "m.annotation", "event_id": message, "key": key}
        return await self._post(chat, {"m.relates_to": relation}, message + key, "m.reaction")

    async def _post(
        self, chat: Chat, body: Content, key: str, kind: str = "m.room.message"
    ) -> MessageId:
        link, transaction = self._link, hashlib.sha256(key.encode()).hexdigest()[:32]
        await link.rooms.to_write_in(chat.id)
        async with link.locks[chat.id]:
            try:
                sent = await call(
                    link.client.room_send(
                        chat.id, kind, body, transaction, ignore_unverified_devices=True
                    )
                )
            finally:  # nio leaves this behind if claiming keys fails, then waits on it for ever
                link.client.sharing_session.pop(chat.id, None)
        return MessageId(sent.event_id)

    async def delete(self, chat: Chat, message: MessageId) -> None:
        await call(self._link.client.room_redact(chat.id, message))

    async def show_typing(self, chat: Chat) -> None:
        await call(self._link.client.room_typing(chat.id, timeout=5000))

    async def download(self, attachment: Attachment, to: Path) -> None:
        fetching = content.fetch(self._link.client, attachment, self.limits.download_bytes)
        await asyncio.to_thread(
            to.write_bytes, await _in_time(fetching, self.limits.download_bytes)
        )

    async def is_private(self, chat: Chat) -> bool:
        return await self._link.rooms.is_private_now(chat.id)

    async def close(self) -> None:
        client, self._client, self._synced = self._client, None, None
        if client:
            await client.close()
            if client.store:
                client.store.database.close()

    @property
    def _link(self) -> _Link:
        if self._synced is None:
            raise NotConnected("not yet connected")
        return self._synced


async def _in_time(transfer: Awaitable[T], size: int) -> T:
    try:
        return await asyncio.wait_for(transfer, seconds_to_transfer(size))
    except TimeoutError:
        raise PlatformError.of("cause_slow_transfer") from None
