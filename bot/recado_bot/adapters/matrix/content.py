"""The content of the events that the bot sends, and of files in both directions."""

import asyncio
import io
import json
import mimetypes
from typing import Any

import nio

from recado_bot.adapters.base import Refused, TooBig
from recado_bot.adapters.matrix.session import Client, call
from recado_bot.rendering.markup import as_html, as_plain
from recado_bot.rendering.styled import Styled
from recado_core.mailbox.messages import Attachment, Chat, Sound

Content = dict[str, Any]
_PHOTO_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def of_text(body: Styled, chat: Chat, *, silent: bool = False) -> Content:
    # A notice tells other bots not to answer, but makes no sound, which a reminder needs.
    heard = not silent and (chat.private or body.mentioned)
    content = {"msgtype": "m.text" if heard else "m.notice", "body": as_plain(body)}
    if body.spans:
        content |= {"format": "org.matrix.custom.html", "formatted_body": as_html(body)}
    # Without this field, any name in the text would ping.
    return {**content, "m.mentions": {"user_ids": body.mentioned} if body.mentioned else {}}


def placed(content: Content, chat: Chat, reply_to: str | None) -> Content:
    relation: Content = {}
    if chat.thread:
        relation = {"rel_type": "m.thread", "event_id": chat.thread}
        relation["is_falling_back"] = reply_to is None
    if target := reply_to or chat.thread:
        relation["m.in_reply_to"] = {"event_id": target}
    return content | {"m.relates_to": relation} if relation else content


def as_edit(content: Content, message: str) -> Content:
    return {
        "msgtype": content["msgtype"],
        "body": f"* {content['body']}",
        "m.mentions": {},
        "m.new_content": content,
        "m.relates_to": {"rel_type": "m.replace", "event_id": message},
    }


def as_voice(file: Content, sound: Sound) -> Content:
    """Clients draw a voice message by these two proposals' fields, and others play it as audio."""
    milliseconds = round(sound.seconds * 1000)
    drawn = {"duration": milliseconds, "waveform": [level * 4 for level in sound.waveform]}
    return file | {
        "msgtype": "m.audio",
        "info": file["info"] | {"mimetype": "audio/ogg", "duration": milliseconds},
        "org.matrix.msc1767.audio": drawn,
        "org.matrix.msc3245.voice": {},
    }


async def of_file(client: Client, name: str, data: bytes, *, encrypt: bool) -> Content:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    stored, keys = await call(
        client.upload(
            io.BytesIO(data), kind, None if encrypt else name, encrypt, filesize=len(data)
        )
    )
    where = {"url": stored.content_uri}
    return {
        "msgtype": "m.image" if kind in _PHOTO_TYPES else "m.file",
        "body": name,
        "filename": name,
        "info": {"mimetype": kind, "size": len(data)},
        "m.mentions": {},
        **({"file": keys | where} if encrypt else where),
    }


async def fetch(client: Client, attachment: Attachment, limit: int) -> bytes:
    try:
        file = json.loads(attachment.reference)
        data: bytes = (await call(client.download(file["url"]))).body
        if len(data) > limit:  # the size in the event is only the sender's word
            raise TooBig
        if "key" in file:
            secrets = (file["key"]["k"], file["hashes"]["sha256"], file["iv"])
            data = await asyncio.to_thread(nio.crypto.decrypt_attachment, data, *secrets)
        return data
    except (nio.EncryptionError, AttributeError, KeyError, TypeError, ValueError):
        raise Refused.of("cause_wrong_key") from None
