"""Discord's messages and interactions, as neutral events."""

import re
from typing import Any

import discord

from recado_bot.commands import every_command
from recado_core.identity.ids import AccountId, MessageId
from recado_core.mailbox.messages import Attachment, Chat, Incoming, Press, Quote, Sender
from recado_core.text import catalogue

_USER_MENTION = re.compile(r"<@!?(\d+)>")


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
    return [
        {"name": name, "options": [option], **described(f"command_{name}")}
        for name in every_command()
    ]


def from_message(message: discord.Message, me: int, *, content_visible: bool) -> Incoming | None:
    if message.is_system() or message.author.id == me:
        return None
    chat = _chat(message.channel)
    replied = message.reference and message.reference.resolved
    replied = replied if isinstance(replied, discord.Message) else None
    # People often pick the bot's role, which has its name, in place of the bot.
    role = message.guild and message.guild.self_role
    ours = rf"<@!?{me}>" + (f"|<@&{role.id}>" if role else "")
    addressed = bool(re.search(ours, message.content)) or bool(replied and replied.author.id == me)
    text = _text(message, re.sub(rf"^\s*(?:{ours})[\s,:]*", "", message.content))
    attachments = _attachments(message)
    if replied and replied.author.id != me and not chat.private:
        attachments += _attachments(replied)
    withheld = not (content_visible or chat.private or message.content or message.attachments)
    return Incoming(
        event_id=str(message.id),
        chat=chat,
        sender=_sender(message.author),
        message_id=MessageId(str(message.id)),
        text=text,
        quote=_quote(message, replied, me),
        attachments=attachments,
        unreadable="unreadable_without_intent" if withheld else None,
        addressed=addressed,
        chat_title=_title(message.channel),
    )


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


def _text(message: discord.Message, content: str) -> str:
    names = {str(user.id): f"@{user.display_name}" for user in message.mentions}
    named = _USER_MENTION.sub(lambda found: names.get(found[1], found[0]), content)
    return " ".join([named, *(f"[Sticker {one.name}]" for one in message.stickers)]).strip()


def _quote(message: discord.Message, replied: discord.Message | None, me: int) -> Quote | None:
    if forwarded := "\n".join(snapshot.content for snapshot in message.message_snapshots):
        return Quote(author="a forwarded message", text=forwarded)
    if replied is None or not replied.content:
        return None
    own = replied.author.id == me or message.channel.type is discord.ChannelType.private
    author = None if own else replied.author.display_name
    return Quote(author=author, text=_text(replied, replied.content))


def _attachments(message: discord.Message) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            reference=f"{message.channel.id}/{message.id}/{file.id}",  # its URL would expire
            name=file.filename,
            size=file.size,
            media_type=file.content_type,
            voice=file.is_voice_message(),
        )
        for file in message.attachments
    )
