"""Matrix's events, as neutral ones. Their content is whatever the sender's program chose."""

import json
import logging
import re
from typing import Any

import nio

from recado_bot.adapters.base import Refused
from recado_bot.adapters.matrix import buttons
from recado_bot.adapters.matrix.session import Client, call
from recado_bot.adapters.notebook import Notebook
from recado_bot.commands import every_command
from recado_core.identity.ids import AccountId, MessageId
from recado_core.mailbox.messages import Attachment, Chat, Incoming, Press, Quote, Sender

log = logging.getLogger(__name__)

_FILE_TYPES = ("m.file", "m.image", "m.audio", "m.video")
_REPLY_FALLBACK = re.compile(r"\A> [<*].*\n(?:>.*\n)*\n?")


def field(source: object, *path: str) -> Any:
    for name in path:
        source = source.get(name) if isinstance(source, dict) else None
    return source


def decrypted(client: Client, room: str, event: Any) -> Any:
    """The event as it is, if its key is not here."""
    if isinstance(event, nio.MegolmEvent) and client.olm:
        event.room_id = room
        try:
            return client.decrypt_event(event)
        except nio.EncryptionError as error:
            log.debug("Cannot decrypt %s: %s", event.event_id, error)
    return event


class Translator:
    def __init__(self, client: Client, notebook: Notebook, room: Any, *, private: bool) -> None:
        self._client = client
        self._notebook = notebook
        self._room = room
        self._chat = Chat(platform="matrix", id=room.room_id, private=private)

    async def translate(self, event: Any) -> Incoming | Press | None:
        source, me = event.source, self._client.user_id
        content, relation = source.get("content"), field(source, "content", "m.relates_to")
        kind = field(relation, "rel_type")
        if source.get("sender") == me or kind == "m.replace" or not content:
            return None
        if source.get("type") == "m.reaction":
            return await self._press(source, relation)
        locked = source.get("type") == "m.room.encrypted"
        # Notices are what bots send.
        if not locked and (source["type"] != "m.room.message" or content["msgtype"] == "m.notice"):
            return None
        message = Incoming(
            event_id=source["event_id"],
            chat=Chat.model_validate(
                {**dict(self._chat), "thread": relation["event_id"] if kind == "m.thread" else None}
            ),
            sender=self._sender(source["sender"]),
            message_id=MessageId(source["event_id"]),
            chat_title=self._room.display_name,
        )
        if locked:
            return message.but(unreadable="unreadable_encrypted", addressed=True)
        text, mentioned = self._without_mention(_text(content), content)
        name = re.match(r"!(\w+)(\s|$)", text)
        text = f"/{text[1:]}" if name and name[1].lower() in every_command() else text
        quote, attachments = None, _attachments(content)
        if replied := await self._replied_to(relation):
            mentioned |= replied["sender"] == me
            own = replied["sender"] == me or (
                self._chat.private and replied["sender"] == event.sender
            )
            author = None if own else self._sender(replied["sender"]).name
            quote = Quote(author=author, text=_text(replied["content"]))
            attachments += () if own else _attachments(replied["content"])
        found = {"text": text, "quote": quote, "attachments": attachments, "addressed": mentioned}
        return Incoming.model_validate(dict(message) | found)

    async def _press(self, source: dict[str, Any], relation: dict[str, Any]) -> Press | None:
        offer = await buttons.load(self._notebook, relation["event_id"])
        if offer is None or (data := offer.pressed(relation["key"])) is None:
            return None
        return Press(
            event_id=source["event_id"],
            chat=self._chat.but(thread=offer.thread),
            sender=self._sender(source["sender"]),
            message_id=MessageId(relation["event_id"]),
            data=data,
        )

    def _sender(self, user: str) -> Sender:
        # nio adds the id to a name that two members share.
        return Sender(account=AccountId(f"matrix:{user}"), name=self._room.user_name(user) or user)

    def _without_mention(self, text: str, content: dict[str, Any]) -> tuple[str, bool]:
        me = self._client.user_id
        if "m.mentions" in content:
            mentioned = me in (field(content, "m.mentions", "user_ids") or [])
        else:  # an older app
            mentioned = (
                f"matrix.to/#/{me}"
                in content.get("formatted_body", "").rpartition("</mx-reply>")[2]
            )
        mentioned |= me in text
        names = "|".join(map(re.escape, (me, self._room.user_name(me) or me)))
        return re.sub(rf"^@?(?:{names})\b[\s,:]*", "", text) if mentioned else text, mentioned

    async def _replied_to(self, relation: object) -> dict[str, Any] | None:
        """As it now reads, after any edit."""
        target, room = field(relation, "m.in_reply_to", "event_id"), self._room.room_id
        if not target or field(relation, "is_falling_back"):
            return None
        try:
            response = await call(self._client.room_get_event(room, target))
        except Refused as error:
            log.debug("The message that was replied to is out of reach: %s", error)
            return None
        source = decrypted(self._client, room, response.event).source
        content = source.get("content", {})
        raw = await response.transport_response.json()  # nio drops the edit when it decrypts
        edit = field(raw, "unsigned", "m.relations", "m.replace")
        if field(edit, "content") and edit["sender"] == source["sender"]:
            edited = decrypted(self._client, room, nio.Event.parse_event(edit)).source
            content = field(edited, "content", "m.new_content") or content
        return {"sender": source["sender"], "content": content}


def _text(content: dict[str, Any]) -> str:
    body: str = content.get("body", "")
    if content.get("msgtype") in _FILE_TYPES:  # its body is a caption only beside a file name
        return body if content.get("filename", body) != body else ""
    is_reply = field(content, "m.relates_to", "m.in_reply_to")
    return (_REPLY_FALLBACK.sub("", body) if is_reply else body).strip()


def _attachments(content: dict[str, Any]) -> tuple[Attachment, ...]:
    if content.get("msgtype") not in _FILE_TYPES:
        return ()
    attachment = Attachment(
        reference=json.dumps(content.get("file") or {"url": content["url"]}),
        name=content.get("filename") or content["body"],
        size=field(content, "info", "size"),
        media_type=field(content, "info", "mimetype"),
        voice="org.matrix.msc3245.voice" in content,
    )
    return (attachment,)
