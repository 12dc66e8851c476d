"""Discord's messages and interactions, as neutral events."""

import logging
import re
from typing import Any

import discord

from recado_bot.adapters.base import MALFORMED
from recado_bot.adapters.discord.contents import all_in, attachments_of, typed_in
from recado_bot.commands import commands_for, every_command
from recado_core.identity.ids import AccountId, MessageId
from recado_core.mailbox.messages import Chat, Incoming, Press, Quote, Root, Sender
from recado_core.people import Role
from recado_core.text import catalogue

log = logging.getLogger(__name__)

_WRITTEN = (
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
)  # the rest are Discord's own announcements, such as a thread's starter
_MAY_BE_CUT = 1900
_IN_SERVERS, _IN_DIRECT = 0, 1
# Discord knows nothing of our roles, so those who may add a bot stand in for the owners.
_OWNERS = str(discord.Permissions(manage_guild=True).value)


def slash_commands() -> list[Any]:
    def described(key: str) -> dict[str, Any]:
        ours = {one.value: catalogue.language_of(one.value) for one in discord.Locale}
        worded = {
            name: catalogue.label(key, code)[:100]
            for name, code in ours.items()
            if code != catalogue.FALLBACK
        }
        return {
            "description": catalogue.label(key, catalogue.FALLBACK)[:100],
            "description_localizations": worded,
        }

    option = {"type": 3, "name": "text", "required": False, **described("slash_option")}
    places = {
        _IN_SERVERS: commands_for(Role.OWNER, in_group=True),
        _IN_DIRECT: commands_for(Role.OWNER, in_group=False),
    }
    return [
        {
            "name": name,
            "options": [option],
            "contexts": [place for place, names in places.items() if name in names],
            "default_member_permissions": None if command.is_for(Role.MEMBER) else _OWNERS,
            **described(f"command_{name}"),
        }
        for name, command in every_command().items()
    ]


def from_message(
    message: discord.Message, me: int, *, content_visible: bool, edited: bool = False
) -> Incoming | None:
    if message.type not in _WRITTEN or message.author.id == me:
        return None
    chat = _chat(message.channel)
    replied = message.reference and message.reference.resolved
    replied = replied if isinstance(replied, discord.Message) else None
    # People often pick the bot's role, which has its name, in place of the bot.
    role = message.guild and message.guild.self_role
    ours = rf"<@!?{me}>" + (f"|<@&{role.id}>" if role else "")
    addressed = bool(re.search(ours, message.content)) or bool(replied and replied.author.id == me)
    when = message.edited_at if edited and message.edited_at else message.created_at
    incoming = Incoming(
        event_id=f"{message.id}:{when.timestamp()}" if edited else str(message.id),
        chat=chat,
        sender=_sender(message.author),
        message_id=MessageId(str(message.id)),
        sent_at=when.timestamp(),
        edited=edited,
        continues=len(message.content) >= _MAY_BE_CUT,
        addressed=addressed,
        to_others=bool(message.mentions or (replied and replied.author != message.author)),
        in_side_thread=isinstance(message.channel, discord.Thread),
        chat_title=_title(message.channel),
    )
    try:
        if not ((files := attachments_of(message)) or all_in(message)):
            withheld = not (content_visible or chat.private)
            why = "unreadable_without_intent" if withheld else "unreadable_message"
            return incoming.but(unreadable=why)
        found = {
            "text": typed_in(message, re.sub(rf"^\s*(?:{ours})[\s,:]*", "", message.content)),
            "quote": _forward(message) or (replied and _quote(replied, me)),
            "attachments": (attachments_of(replied, quoted=True) if replied else ()) + files,
        }
        return Incoming.model_validate(dict(incoming) | found)
    except MALFORMED as error:  # every catch-up would otherwise stop at this message
        log.warning("Could not read a message in %s: %r", chat.address, error)
        return incoming.but(unreadable="unreadable_message")


def as_root(message: discord.Message, me: int) -> Root:
    return Root(quote=_quote(message, me), attachments=attachments_of(message, quoted=True))


def from_interaction(interaction: discord.Interaction) -> Incoming | Press | None:
    data: Any = interaction.data
    if (channel := interaction.channel) is None:
        return None
    event_id, chat = str(interaction.id), _chat(channel)
    sender = _sender(interaction.user).but(language=interaction.locale.value)
    if interaction.type is discord.InteractionType.component and interaction.message:
        message = MessageId(str(interaction.message.id))
        pressed = data["custom_id"].partition("|")[2]
        return Press(event_id=event_id, chat=chat, sender=sender, message_id=message, data=pressed)
    if interaction.type is discord.InteractionType.application_command:
        typed = " ".join([f"/{data['name']}", *(str(o["value"]) for o in data.get("options", []))])
        return Incoming(
            event_id=event_id,
            chat=chat,
            sender=sender,
            text=typed,
            addressed=True,
            in_side_thread=isinstance(channel, discord.Thread),
            chat_title=_title(channel),
        )
    return None


def _chat(channel: Any) -> Chat:
    """A thread belongs to its channel's group. A private one is a group of its own."""
    if isinstance(channel, discord.Thread):
        parent, thread = str(channel.parent_id), str(channel.id)
        if channel.is_private():
            return Chat(platform="discord", id=thread, private=False, within=parent)
        return Chat(platform="discord", id=parent, thread=thread, private=False)
    private = channel.type is discord.ChannelType.private
    return Chat(platform="discord", id=str(channel.id), private=private)


def _title(channel: Any) -> str:
    name = getattr(getattr(channel, "parent", channel), "name", None)
    return f"#{name}" if name else ""


def _sender(user: discord.User | discord.Member) -> Sender:
    return Sender(account=AccountId(f"discord:{user.id}"), name=user.display_name, is_bot=user.bot)


def _forward(message: discord.Message) -> Quote | None:
    if not (snapshots := message.message_snapshots):
        return None
    return Quote(
        author="someone whom Discord does not name",
        text="\n".join(map(all_in, snapshots)),
        forwarded=True,
        at=snapshots[0].created_at.timestamp(),
    )


def _quote(message: discord.Message, me: int) -> Quote:
    direct = message.channel.type is discord.ChannelType.private
    # A link's card and a forward hold someone else's words, even in one's own message.
    own = message.author.id == me or (direct and not (message.embeds or message.message_snapshots))
    return Quote(author=None if own else message.author.display_name, text=all_in(message))
