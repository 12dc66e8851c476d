"""Messages in their neutral form: what adapters produce and what delivery sends."""

import time
from typing import Literal, Self

from pydantic import Field

from recado_core.identity.ids import (
    AccountId,
    AudienceId,
    ConversationId,
    MessageId,
    PersonId,
    chat_conversation,
    new_id,
)
from recado_core.storage.records import Record, Text, Value

APPS = ("telegram", "discord", "matrix")
PLATFORMS = (*APPS, "terminal", "console")


class Chat(Value):
    """A place on a platform where messages can be sent."""

    platform: str
    id: str
    thread: str | None = None
    private: bool = True
    within: str | None = None  # for a private thread: the chat whose permission it shares

    @property
    def address(self) -> str:
        """Give the chat's address, as RECADO_ALLOW names it."""
        return f"{self.platform}:{self.id}"


class Sender(Value):
    account: AccountId
    name: Text
    language: str | None = None  # as their app reports it
    is_bot: bool = False
    anonymous: bool = False  # writing as the group or a channel, so `account` proves nothing


class Quote(Value):
    """What a message replies to, or forwards."""

    author: Text | None  # None for the bot itself
    text: Text
    forwarded: bool = False
    at: float | None = None  # when a forwarded message was first written


class Attachment(Value):
    """A file that was sent to us. Only its adapter understands `reference`."""

    id: str = Field(default_factory=new_id)
    reference: str
    name: Text
    size: int | None = None
    media_type: str | None = None
    voice: bool = False
    quoted: bool = False  # it belongs to an earlier message, which this one points at


class Root(Value):
    """The message that a thread was opened on."""

    quote: Quote
    attachments: tuple[Attachment, ...] = ()


class Incoming(Value):
    event_id: str  # the same each time the platform delivers this event
    chat: Chat
    sender: Sender
    message_id: MessageId | None = None
    text: Text = ""
    quote: Quote | None = None
    attachments: tuple[Attachment, ...] = ()
    unreadable: str | None = None  # the catalogue's entry for why the text was withheld
    sent_at: float = Field(default_factory=time.time)  # by the platform's clock
    edited: bool = False  # this is a new version of `message_id`
    continues: bool = False  # it is so long that the app may have cut it, and the rest will follow
    album: str | None = None  # shared by messages that were sent as one
    root: Root | None = None
    # These matter only in groups.
    addressed: bool = False  # it mentions the bot or replies to it. The mention is not in `text`
    to_others: bool = False  # it mentions or replies to someone else
    in_side_thread: bool = False  # a thread about one thing, and not a forum's standing topic
    chat_title: Text = ""

    @property
    def forwarded(self) -> bool:
        return self.quote is not None and self.quote.forwarded


class Press(Value):
    event_id: str
    chat: Chat
    sender: Sender
    message_id: MessageId | None = None
    data: Text
    sent_at: float = Field(default_factory=time.time)  # by the platform's clock


class Moved(Value):
    """A group goes on in `chat`, under a new id."""

    event_id: str
    chat: Chat
    old_id: str


class Reachable(Value):
    """The bot was blocked or removed, or that was undone."""

    event_id: str
    chat: Chat
    account: AccountId  # who did it
    reachable: bool


class Origin(Value):
    """Who asked for a piece of work, where and when. It goes wherever the work goes."""

    account: AccountId
    person: PersonId
    audience: AudienceId
    chat: Chat
    name: Text
    language: str
    message_id: MessageId | None = None
    at: float = Field(default_factory=time.time)

    @property
    def conversation(self) -> ConversationId:
        thread = self.chat.thread and f"{self.chat.platform}:{self.chat.thread}"
        return chat_conversation(self.audience, thread)

    def moved_to(self, audience: AudienceId) -> Self:
        """A private origin, once its account belongs to another person."""
        return self.but(person=PersonId(audience), audience=audience)


class Button(Value):
    """A button under a message.

    `data` is `kind:rest`, at most 64 bytes. The kind picks the handler.
    """

    label: str
    data: str


class Sound(Value):
    """What the apps show of a voice message."""

    seconds: float
    waveform: tuple[int, ...]  # from 0 to 255


class File(Value):
    """A file to send: its text, or its path under the files folder."""

    name: str
    text: Text | None = None
    path: str | None = None
    voice: Sound | None = None  # it is Opus in Ogg, and goes as a voice message


class Reaction(Value):
    message: MessageId
    emoji: Literal["👍", "👌", "👀"]  # Telegram takes only a fixed set


class Outgoing(Record):
    id: str = Field(default_factory=new_id)  # stable across retries
    chat: Chat
    text: Text = ""  # Markdown
    buttons: tuple[tuple[Button, ...], ...] = ()
    file: File | None = None  # sent before the text, which waits for it only if it has buttons
    language: str = "en"  # for saying that the file could not be sent
    reply_to: MessageId | None = None
    handle: str | None = None  # a later message with the same handle rewrites this one
    rewrites: MessageId | None = None  # or names the message to rewrite
    supersedes: str | None = None  # the handle of a preview that this message takes the place of
    deletes: MessageId | None = None  # a person's message, removed first where the app allows it
    notifies: tuple[AccountId, ...] = ()  # whom it pings in a group. No one else is pinged
    silent: bool = False  # it makes no sound on a phone
    reaction: Reaction | None = None  # tried once, since nothing depends on it
    rerouted: bool = False  # it was meant for another chat, and will not be sent a third way
    is_report: bool = False  # it says that another was not delivered, so its own loss is not told
    # Whose it is, so that one that fails can be hidden from others, and erased.
    audience: AudienceId | None = None
    account: AccountId | None = None

    @property
    def wording(self) -> str:
        parts = [self.text, *((self.file.name, self.file.text) if self.file else ())]
        return "\n".join(filter(None, parts))


class Preview(Record):
    """Work in progress, shown if there is room for it. With no text it means "typing"."""

    chat: Chat
    handle: str = ""
    text: Text = ""  # Markdown
    reply_to: MessageId | None = None
