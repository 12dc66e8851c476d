"""The web console's chat as a platform. Its messages travel through Redis."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import NoReturn

import redis

from recado_bot.adapters.base import AppLimits, Listener, MessageGone, Part, PlatformError, Refused
from recado_bot.rendering.styled import Styled
from recado_bot.rendering.web import as_web
from recado_core.identity.ids import MessageId
from recado_core.mailbox import console_chat
from recado_core.mailbox.console_chat import Line
from recado_core.mailbox.messages import Attachment, Chat
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store, patiently

_LONGEST = 20_000


class ConsoleAdapter:
    platform = console_chat.PLATFORM
    limits = AppLimits(sends_per_second=1000, preview_seconds=0.2, upload_bytes=10 * 2**20)

    def __init__(self, settings: Settings) -> None:
        self._store = Store(settings.store_url)

    def fits(self, body: Styled) -> bool:
        return len(body.text) <= _LONGEST

    async def listen(self, listener: Listener) -> NoReturn:
        await listener.report(None)
        while True:
            for position, event in (
                await patiently(partial(console_chat.read, self._store))
            ).items():
                await listener.accept([event])
                batch = self._store.batch()
                console_chat.settle(batch, position)
                await patiently(batch.commit)

    async def send(self, chat: Chat, part: Part) -> MessageId:
        line = _line(MessageId(part.key), part)  # so a repeat takes the place of the first
        async with self._writing() as batch:
            await console_chat.add(batch, chat, line, part.file[1] if part.file else None)
        return line.id

    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None:
        async with self._writing() as batch:
            if (shown := await console_chat.line(self._store, chat, message)) is None:
                raise MessageGone("it is no longer on the screen")
            console_chat.put(batch, chat, _line(message, part).but(at=shown.at))

    async def delete(self, chat: Chat, message: MessageId) -> None:
        async with self._writing() as batch:
            console_chat.remove(batch, chat, message)

    @contextlib.asynccontextmanager
    async def _writing(self) -> AsyncIterator[Batch]:
        try:
            yield (batch := self._store.batch())
            await batch.commit()
        except redis.RedisError as error:
            raise PlatformError(f"Redis failed: {error}") from error

    async def show_typing(self, chat: Chat) -> None:
        """The page sees for itself that there is work."""

    async def download(self, attachment: Attachment, to: Path) -> None:
        raise Refused("the console has no attachments")

    async def is_private(self, chat: Chat) -> bool:
        return True

    async def close(self) -> None:
        await self._store.close()


def _line(message: MessageId, part: Part) -> Line:
    return Line(
        id=message,
        text=part.body.text,
        html=as_web(part.body),
        buttons=part.buttons,
        file=part.file[0] if part.file else None,
    )
