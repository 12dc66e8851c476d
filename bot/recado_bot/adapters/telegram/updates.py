"""Telegram's updates, as neutral events."""

import telegram

from recado_bot.adapters.base import Event
from recado_core.ids import AccountId, MessageId
from recado_core.messages import Attachment, Chat, Incoming, Press, Quote, Sender

ALLOWED_UPDATES = ("message", "callback_query")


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
    if message is None or message.from_user is None or message.sender_chat:
        return None
    text, attachments = _text(message), _attachments(message)
    if not (text or attachments or message.effective_attachment):
        return None  # a service message, such as a pin
    command, at, rest = text.partition("@")
    if text.startswith("/") and " " not in command and at:
        addressee, space, arguments = rest.partition(" ")
        if addressee.lower() == (me.username or "").lower():
            text = command + space + arguments
    return Incoming(
        event_id=event_id,
        chat=_chat(message),
        sender=_sender(message.from_user),
        message_id=MessageId(str(message.message_id)),
        text=text,
        quote=_quote(message, me),
        attachments=attachments,
    )


def _chat(message: telegram.MaybeInaccessibleMessage) -> Chat:
    # Ordinary reply threads have a thread id too, but only topics can be sent to.
    in_topic = isinstance(message, telegram.Message) and message.is_topic_message
    thread = str(message.message_thread_id) if in_topic else None  # type: ignore[attr-defined]
    private = message.chat.type == telegram.Chat.PRIVATE
    return Chat(platform="telegram", id=str(message.chat.id), thread=thread, private=private)


def _sender(user: telegram.User) -> Sender:
    account = AccountId(f"telegram:{user.id}")
    return Sender(account=account, name=user.full_name, language=user.language_code)


def _text(message: telegram.Message) -> str:
    if message.location:
        return f"[Location: {message.location.latitude}, {message.location.longitude}]"
    if message.contact:
        return f"[Contact: {message.contact.first_name}, {message.contact.phone_number}]"
    if message.sticker:
        return f"[Sticker {message.sticker.emoji or ''}]"
    hidden = [e.url for e in (*message.entities, *message.caption_entities) if e.url]
    return "\n".join([message.text or message.caption or "", *hidden]).strip()


def _quote(message: telegram.Message, me: telegram.User) -> Quote | None:
    replied = message.reply_to_message
    if replied is None or replied.forum_topic_created:  # every message in a topic "replies" to it
        return Quote(author="another chat", text=message.quote.text) if message.quote else None
    text = message.quote.text if message.quote else _text(replied)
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
