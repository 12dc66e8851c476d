"""The terminal as a platform, for `recado chat`."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NoReturn

from rich.console import Console
from rich.text import Text

from recado_bot.adapters.base import AppLimits, Event, Listener, Part, Refused
from recado_bot.rendering.styled import Styled
from recado_core.identity.ids import MessageId, new_id
from recado_core.mailbox.messages import Attachment, Button, Chat
from recado_core.text.markdown import visible

_STYLES = {"code": "cyan", "block": "cyan", "quote": "dim", "link": "underline"}


class TerminalAdapter:
    platform = "terminal"
    limits = AppLimits(sends_per_second=1000, preview_seconds=None)

    def __init__(self, console: Console) -> None:
        self._console = console
        self._listening: asyncio.Future[Callable[[list[Event]], Awaitable[list[str | None]]]]
        self._listening = asyncio.get_running_loop().create_future()
        self._printed: dict[MessageId, str] = {}
        self.choices: list[Button] = []  # the buttons of the last message that had any
        self.choices_of: MessageId | None = None

    def fits(self, body: Styled) -> bool:
        return True

    async def listen(self, listener: Listener) -> NoReturn:
        if not self._listening.done():
            self._listening.set_result(listener.accept)
        await listener.report(None)
        while True:
            await asyncio.sleep(3600)

    async def ready(self) -> None:
        await asyncio.shield(self._listening)

    async def submit(self, event: Event) -> None:
        accept = await asyncio.shield(self._listening)
        await accept([event])

    async def send(self, chat: Chat, part: Part) -> MessageId:
        message = MessageId(new_id())
        self._show(message, part)
        return message

    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None:
        if message == self.choices_of:
            self.choices = []
        self._show(message, part)

    def _show(self, message: MessageId, part: Part) -> None:
        body, before = part.body, self._printed.get(message, "")
        if part.file:
            name, content = part.file
            try:
                body = Styled(f"--- {name} ---\n{content.decode()}")
            except UnicodeDecodeError:
                body = Styled(f"[{name}: {len(content)} bytes, in the workspace]")
        self._printed[message] = body.text
        if before and body.text.startswith(before):  # print only what an edit added
            body = body.cut(len(body.text) - len(body.text[len(before) :].lstrip()), len(body.text))
        self._console.print(_styled(body), soft_wrap=True)
        if part.buttons:
            self.choices = [button for row in part.buttons for button in row]
            self.choices_of = message
            numbered = (f"[{n}] {button.label}" for n, button in enumerate(self.choices, 1))
            self._console.print(Text(visible("  ".join(numbered)), style="bold"))

    async def delete(self, chat: Chat, message: MessageId) -> None:
        """What is printed stays."""

    async def react(self, chat: Chat, message: MessageId, emoji: str) -> None:
        self._console.print(emoji)

    async def show_typing(self, chat: Chat) -> None:
        """Do nothing: `recado chat` shows a spinner of its own."""

    async def download(self, attachment: Attachment, to: Path) -> None:
        raise Refused("the terminal has no attachments")

    async def is_private(self, chat: Chat) -> bool:
        return True

    async def close(self) -> None:
        """Do nothing: there is no connection."""


def _styled(body: Styled) -> Text:
    # A control character from a model could drive the terminal. One for one keeps spans in place.
    safe = "".join("\ufffd" if _is_control(c) else c for c in body.text)
    text = Text(safe)
    for span in body.spans:
        text.stylize(_STYLES.get(span.style, span.style), span.start, span.end)
    links = (s for s in body.spans if s.style == "link" and s.value != safe[s.start : s.end])
    for url in dict.fromkeys(span.value for span in links):
        text.append(f"\n{visible(url)}", "dim")
    return text


def _is_control(character: str) -> bool:
    return (character < " " and character not in "\n\t") or "\x7f" <= character <= "\x9f"
