"""What a Discord message holds, in words and files."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import discord

from recado_core.mailbox.messages import Attachment

_USER_MENTION = re.compile(r"<@!?(\d+)>")
Holder = discord.Message | discord.MessageSnapshot


def typed_in(message: discord.Message, content: str) -> str:
    """What its author put there."""
    names = {str(user.id): f"@{user.display_name}" for user in message.mentions}
    lines = [_USER_MENTION.sub(lambda found: names.get(found[1], found[0]), content)]
    lines += _stickers(message)
    if poll := message.poll:
        lines += [f"[Poll: {poll.question}]", *(f"- {answer.text}" for answer in poll.answers)]
    return "\n".join(lines).strip()


def all_in(message: Holder) -> str:
    """Give a message's text, with the cards that bots and links put under it."""
    if isinstance(message, discord.Message):
        lines = [typed_in(message, message.content), *map(all_in, message.message_snapshots)]
    else:
        lines = [message.content, *_stickers(message)]
    lines += (line for embed in message.embeds for line in _embed(embed))
    lines += _displayed(getattr(message, "components", ()))  # discord.py may leave it unset
    return "\n".join(filter(None, lines))


def files_of(message: discord.Message) -> list[discord.Attachment]:
    forwarded = (file for one in message.message_snapshots for file in one.attachments)
    return [*message.attachments, *forwarded]


def attachments_of(message: discord.Message, *, quoted: bool = False) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            # The URL expires, and then the message is read again for a new one.
            reference=f"{message.channel.id}/{message.id}/{file.id} {file.url}",
            name=file.filename,
            size=file.size,
            media_type=file.content_type,
            voice=file.is_voice_message(),
            quoted=quoted,
        )
        for file in files_of(message)
    )


def _stickers(message: Holder) -> list[str]:
    return [f"[Sticker {one.name}]" for one in message.stickers]


def _embed(embed: discord.Embed) -> list[str]:
    fields = (f"{field.name}: {field.value}" for field in embed.fields)
    lines = (
        embed.author.name,
        embed.title,
        embed.url,
        embed.description,
        *fields,
        embed.footer.text,
    )
    return [line for line in lines if line]


def _displayed(components: Iterable[Any]) -> Iterator[str]:
    for component in components:
        if isinstance(component, discord.TextDisplay):
            yield component.content
        yield from _displayed(getattr(component, "children", ()))
