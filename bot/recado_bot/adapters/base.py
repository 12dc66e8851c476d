"""What an adapter must do, and what it may ask of the gateway."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Protocol, runtime_checkable

from recado_bot.adapters.notebook import Notebook
from recado_bot.rendering.styled import Styled
from recado_core.errors import Problem
from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import (
    Attachment,
    Button,
    Chat,
    Incoming,
    Moved,
    Press,
    Reachable,
    Sender,
    Sound,
)

Event = Incoming | Press | Moved | Reachable
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)  # from reading an odd event


@dataclass(frozen=True)
class Part:
    """One message on the platform: a file, or text that fits."""

    key: str  # the same on every retry, for platforms that can drop a repeat
    body: Styled
    buttons: tuple[tuple[Button, ...], ...] = ()
    reply_to: MessageId | None = None
    file: tuple[str, bytes] | None = None  # name and content
    voice: Sound | None = None  # the file is a voice message
    silent: bool = False


@dataclass(frozen=True)
class AppLimits:
    sends_per_second: int
    group_sends_per_minute: int | None = None
    preview_seconds: float | None = 1.0  # between edits of a preview; None for no previews
    preview_after_seconds: float = 0  # for an app that leaves a mark where a message was deleted
    download_bytes: int = 20 * 2**20
    upload_bytes: int = 50 * 2**20


def seconds_to_transfer(size: int) -> float:
    """Enough for a slow line that is shared: 0.5 Mbit/s."""
    return 60 + size / 62_500


@dataclass(frozen=True)
class AppProblem:
    """Something wrong with an app's set-up. Both texts are whole sentences."""

    what: str
    fix: str
    fatal: bool = True  # if not, the bot works with something missing

    def __str__(self) -> str:
        return f"{self.what} {self.fix}"


class PlatformError(Problem):
    """The platform could not be reached, or failed. Trying again may work."""


class NotConnected(PlatformError):
    """The call never reached the platform, so the fault is not in what it carried."""


class SlowDown(PlatformError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"asked to wait {seconds:g} s")
        self.seconds = seconds


class Refused(PlatformError):
    """Trying again will not help."""


class MessageGone(Refused):
    """The message to edit or delete is no longer there."""


class ChatMoved(Refused):
    def __init__(self, new_id: str) -> None:
        super().__init__(f"the chat is now {new_id}")
        self.new_id = new_id


class ChatClosed(Refused):
    """The bot was blocked or removed, or the chat is gone."""


class ThreadGone(Refused):
    """The thread was deleted or locked, but its chat may still be there."""


class TooBig(Refused):
    """The file is over the platform's limit."""


class Listener(Protocol):
    notebook: Notebook

    async def accept(self, events: Sequence[Event]) -> list[str | None]:
        """Commit events. Move the platform's cursor past them only once this has returned.

        For each press, returns a few words to show to whoever pressed.
        """

    async def may_invite(self, chat: Chat, sender: Sender) -> bool:
        """Say whether to join a chat at this person's invitation.

        For a stranger, owners are asked.
        """

    async def report(self, problem: str | None) -> None:
        """Say why messages cannot be received, or None once they can."""


class Adapter(Protocol):
    """A chat app's side of the gateway. Its methods raise only `PlatformError`s."""

    platform: str
    limits: AppLimits

    def fits(self, body: Styled) -> bool: ...
    async def listen(self, listener: Listener) -> NoReturn: ...
    async def send(self, chat: Chat, part: Part) -> MessageId: ...
    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None: ...
    async def delete(self, chat: Chat, message: MessageId) -> None: ...
    async def show_typing(self, chat: Chat) -> None: ...
    async def download(self, attachment: Attachment, to: Path) -> None: ...
    async def is_private(self, chat: Chat) -> bool: ...
    async def close(self) -> None: ...


class App(Adapter, Protocol):
    """An adapter for an outside service."""

    async def check(self) -> list[AppProblem]:
        """Try its credentials and permissions, without disturbing a gateway that is running."""


@runtime_checkable
class HasReactions(Protocol):
    async def react(self, chat: Chat, message: MessageId, emoji: str) -> None: ...


@runtime_checkable
class HasOwnerMenus(Protocol):
    """An app that can show one person a menu of their own."""

    async def show_owner_menus(self, owners: Mapping[str, str], notebook: Notebook) -> None:
        """Give owners their own menu of commands.

        `owners` has the language of each owner's private chat, by the chat's id.
        """
