"""Telegram's updates, as neutral events."""

import re

import telegram

from recado_bot.adapters.base import Event
from recado_core.identity.ids import AccountId, MessageId
from recado_core.mailbox.messages import Attachment, Chat, Incoming, Moved, Press, Quote, Sender

ALLOWED_UPDATES = ("message", "callback_query")  # no edits, so none runs a command again
_COMMAND_FOR = re.compile(r"(/\w+)@(\w+)")


def translate(update: telegram.Update, me: telegram.User) -> Event | None:
    event_id = f"{me.id}:{update.update_id}"
    if (query := update.callback_query) and query.message and query.data:
        return Press(
            event_id=event_id,
            chat=_chat(query.message),
            sender=_sender(query.from_user),
            message_id=MessageId(str(query.message.message_id)),
            data=query.data,
        )
    message = update.message
    if message is None or message.from_user is None:
        return None
    chat = _chat(message)
    if old_id := message.migrate_from_chat_id:
        return Moved(event_id=event_id, chat=chat, old_id=str(old_id))
    if new_id := message.migrate_to_chat_id:
        return Moved(event_id=event_id, chat=chat.but(id=str(new_id)), old_id=chat.id)
    text, attachments = _text(message), _attachments(message)
    if not (text or attachments or message.effective_attachment):
        return None  # a service message, such as a pin
    if (command := _COMMAND_FOR.match(text)) and command[2].lower() != (me.username or "").lower():
        return None  # for another bot
    text, mentioned = _without_mention(text, me)
    mentioned |= any(entity.user == me for entity in (*message.entities, *message.caption_entities))
    replied = message.reply_to_message
    if replied and replied.forum_topic_created:  # every message in a topic "replies" to it
        replied = None
    to_us = replied is not None and replied.from_user == me
    if replied and not (to_us or chat.private):  # "@bot what is this?" under someone's photo
        attachments += _attachments(replied)
    sender = _sender(message.from_user)
    if posing := message.sender_chat:  # `from` is then a fake that many share
        sender = sender.but(name=posing.title or "Anonymous", is_bot=False, anonymous=True)
    quote = _quote(message, replied, me)
    if message.forward_origin:  # someone else's words: never a command, nor the sender's request
        text, quote, mentioned = "", Quote(author="a forwarded message", text=text), False
    return Incoming(
        event_id=event_id,
        chat=chat,
        sender=sender,
        message_id=MessageId(str(message.message_id)),
        text=text,
        quote=quote,
        attachments=attachments,
        addressed=mentioned or to_us,
        album=message.media_group_id,
        chat_title=message.chat.title or "",
    )


def _without_mention(text: str, me: telegram.User) -> tuple[str, bool]:
    """A mention inside a sentence is part of it, and stays."""
    mention = rf"@{me.username}\b"
    if command := re.match(rf"(/\w+){mention}", text, re.IGNORECASE):
        return command[1] + text[command.end() :], True
    found = re.search(rf"(?<!\w){mention}", text, re.IGNORECASE)
    return re.sub(rf"^{mention}[\s,:]*", "", text, flags=re.IGNORECASE), found is not None


def _chat(message: telegram.MaybeInaccessibleMessage) -> Chat:
    # Ordinary reply threads have a thread id too, but only topics can be sent to.
    in_topic = isinstance(message, telegram.Message) and message.is_topic_message
    thread = str(message.message_thread_id) if in_topic else None  # type: ignore[attr-defined]
    private = message.chat.type == telegram.Chat.PRIVATE
    return Chat(platform="telegram", id=str(message.chat.id), thread=thread, private=private)


def _sender(user: telegram.User) -> Sender:
    account = AccountId(f"telegram:{user.id}")
    return Sender(
        account=account, name=user.full_name, language=user.language_code, is_bot=user.is_bot
    )


def _text(message: telegram.Message) -> str:
    if message.location:
        return f"[Location: {message.location.latitude}, {message.location.longitude}]"
    if message.contact:
        return f"[Contact: {message.contact.first_name}, {message.contact.phone_number}]"
    if message.sticker:
        return f"[Sticker {message.sticker.emoji or ''}]"
    hidden = [e.url for e in (*message.entities, *message.caption_entities) if e.url]
    return "\n".join([message.text or message.caption or "", *hidden]).strip()


def _quote(
    message: telegram.Message, replied: telegram.Message | None, me: telegram.User
) -> Quote | None:
    if replied is None:
        return Quote(author="another chat", text=message.quote.text) if message.quote else None
    text = message.quote.text if message.quote else _text(replied)
    if replied.sender_chat:
        return Quote(author=replied.sender_chat.title or "someone", text=text)
    author = replied.from_user
    ours = author and author.id in (me.id, message.chat.id) and not replied.forward_origin
    return Quote(author=None if ours else author.full_name if author else "someone", text=text)


def _attachments(message: telegram.Message) -> tuple[Attachment, ...]:
    kinds = (
        (message.photo[-1] if message.photo else None, "photo.jpg"),
        (message.voice, "voice.ogg"),
        (message.video_note, "video.mp4"),
        (message.video, "video.mp4"),
        (message.audio, "audio"),
        (message.document, "file"),
    )
    return tuple(
        Attachment(
            reference=file.file_id,
            name=getattr(file, "file_name", None) or name,
            size=file.file_size,
            media_type=getattr(file, "mime_type", None),
            voice=file is message.voice,
            in_album=message.media_group_id is not None,
        )
        for file, name in kinds
        if file
    )
