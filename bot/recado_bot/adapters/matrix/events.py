"""Matrix's events, as neutral ones."""

import logging
import re
from typing import Any
from urllib.parse import quote as percent_encoded

import nio

from recado_bot.adapters.base import MALFORMED, NotConnected, PlatformError, SlowDown
from recado_bot.adapters.matrix import buttons
from recado_bot.adapters.matrix.reading import READ, UNREADABLE, Content, field, files_in, words_in
from recado_bot.adapters.matrix.session import Client, call
from recado_bot.adapters.notebook import Notebook
from recado_bot.commands import every_command
from recado_core.identity.ids import AccountId, MessageId
from recado_core.mailbox.messages import Chat, Incoming, Press, Quote, Root, Sender

log = logging.getLogger(__name__)

_UNSEEN = "[You cannot read that message]"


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
        source = event.source
        kind, content = source.get("type"), source.get("content")
        if source.get("sender") == self._client.user_id or not content:
            return None
        relation = content.get("m.relates_to")
        if kind == "m.reaction":
            return await self._press(source, relation)
        locked = kind == "m.room.encrypted"
        # Notices are what bots send, and a live location ends with an event of the same kind.
        if content.get("msgtype") == "m.notice" or content.get("live") is False:
            return None
        if not (locked or kind in READ or kind in UNREADABLE):
            return None
        message_id, edited = source["event_id"], field(relation, "rel_type") == "m.replace"
        if edited:
            original = await self._fetch(message_id := relation["event_id"])
            if original is None or original["sender"] != source["sender"]:
                return None
            relation = original["content"].get("m.relates_to")
            content = content if locked else content["m.new_content"]
        thread = relation["event_id"] if field(relation, "rel_type") == "m.thread" else None
        message = Incoming(
            event_id=source["event_id"],
            chat=Chat.model_validate(dict(self._chat) | {"thread": thread}),
            sender=self._sender(source["sender"]),
            message_id=MessageId(message_id),
            sent_at=source["origin_server_ts"] / 1000,
            edited=edited,
            in_side_thread=thread is not None,
            chat_title=self._room.display_name,
        )
        if locked:
            return message.but(unreadable="unreadable_encrypted", addressed=True)
        try:
            if kind in READ:
                return await self._filled(message, kind, content, relation)
        except MALFORMED as error:
            log.warning("Could not read an event in %s: %s", self._chat.id, type(error).__name__)
        return message.but(unreadable="unreadable_message")

    async def _filled(
        self, message: Incoming, kind: str, content: Content, relation: object
    ) -> Incoming:
        words, files = words_in(kind, content), files_in(content)
        text, mentioned = self._without_mention(words, content)
        name = re.match(r"!(\w+)(\s|$)", text)
        target = (
            None
            if field(relation, "is_falling_back")
            else field(relation, "m.in_reply_to", "event_id")
        )
        replied, root = await self._fetch(target), await self._fetch(message.chat.thread)
        shown = self._as_shown(replied) if replied else None
        if target and not shown:
            shown = Root(quote=Quote(author=None, text=_UNSEEN))
        replied_to = replied["sender"] if replied else None
        found = {
            "text": f"/{text[1:]}" if name and name[1].lower() in every_command() else text,
            "quote": shown.quote if shown else None,
            "attachments": (shown.attachments if shown else ()) + files,
            "root": self._as_shown(root) if root and target != message.chat.thread else None,
            "unreadable": None if words or files else "unreadable_message",
            "addressed": mentioned or replied_to == self._client.user_id,
            "to_others": bool(field(content, "m.mentions", "user_ids"))
            or (replied_to is not None and f"matrix:{replied_to}" != message.sender.account),
        }
        return Incoming.model_validate(dict(message) | found)

    def _as_shown(self, source: dict[str, Any]) -> Root:
        own = source["sender"] == self._client.user_id or (
            self._chat.private and source["sender"] in self._room.users
        )
        try:
            words, files = (
                words_in(source["type"], source["content"]),
                files_in(source["content"], quoted=True),
            )
        except MALFORMED:
            words, files = "", ()
        author = None if own else self._sender(source["sender"]).name
        words = words or ("" if files else _UNSEEN)
        return Root(quote=Quote(author=author, text=words), attachments=files)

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
            sent_at=source["origin_server_ts"] / 1000,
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
        ids = f"{re.escape(me)}|{re.escape(percent_encoded(me, safe=''))}"
        mentioned |= re.search(ids, text) is not None
        # Some apps write a mention as a Markdown link.
        link = rf"\[[^\]\n]*\]\(https://matrix\.to/#/(?:{ids})\)"
        names = rf"@?(?:{ids}|{re.escape(self._room.user_name(me) or me)})\b"
        return re.sub(rf"^(?:{link}|{names})[\s,:]*", "", text) if mentioned else text, mentioned

    async def _fetch(self, event_id: str | None) -> dict[str, Any] | None:
        """An earlier event as it now reads, after any edit."""
        if not event_id:
            return None
        room = self._room.room_id
        try:
            response = await call(self._client.room_get_event(room, event_id))
        except (NotConnected, SlowDown):
            raise
        except PlatformError as error:  # to try again would hold up every room
            log.info("An earlier message is out of reach: %s", error)
            return None
        source = decrypted(self._client, room, response.event).source
        content = source.get("content", {})
        raw = await response.transport_response.json()  # nio drops the edit when it decrypts
        edit = field(raw, "unsigned", "m.relations", "m.replace")
        if field(edit, "content") and edit["sender"] == source["sender"]:
            edited = decrypted(self._client, room, nio.Event.parse_event(edit)).source
            if new := field(edited, "content", "m.new_content"):
                content = new | {"m.relates_to": content.get("m.relates_to")}
        return {"sender": source["sender"], "type": source["type"], "content": content}
