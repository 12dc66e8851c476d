"""A chat app that lives in this process, with one chat for each task."""

import asyncio
from collections import defaultdict
from pathlib import Path
from typing import NoReturn

from recado_bot.adapters.base import AppLimits, Event, Listener, Part
from recado_bot.rendering.styled import Styled
from recado_core.identity.ids import MessageId, new_id
from recado_core.mailbox.messages import Attachment, Chat


class Phones:
    platform = "terminal"
    limits = AppLimits(sends_per_second=1000, preview_seconds=None)

    def __init__(self) -> None:
        self.screens: dict[str, dict[MessageId, Part]] = defaultdict(dict)  # by chat
        self.uploads: dict[str, bytes] = {}  # by an attachment's reference
        self._listener: asyncio.Future[Listener] = asyncio.get_running_loop().create_future()

    async def submit(self, event: Event) -> None:
        await (await asyncio.shield(self._listener)).accept([event])

    def fits(self, body: Styled) -> bool:
        return True

    async def listen(self, listener: Listener) -> NoReturn:
        if not self._listener.done():
            self._listener.set_result(listener)
        await listener.report(None)
        while True:
            await asyncio.sleep(3600)

    async def send(self, chat: Chat, part: Part) -> MessageId:
        await self.edit(chat, message := MessageId(new_id()), part)
        return message

    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None:
        self.screens[chat.id][message] = part

    async def delete(self, chat: Chat, message: MessageId) -> None:
        self.screens[chat.id].pop(message, None)

    async def download(self, attachment: Attachment, to: Path) -> None:
        to.write_bytes(self.uploads[attachment.reference])

    async def is_private(self, chat: Chat) -> bool:
        return True

    async def show_typing(self, chat: Chat) -> None:
        """Do nothing: no one is looking."""

    async def close(self) -> None:
        """Do nothing: there is no connection."""
