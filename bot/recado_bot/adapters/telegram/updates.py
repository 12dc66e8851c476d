"""Telegram's updates, as neutral events.

They are read in the wire's form. python-telegram-bot fails a whole batch for one update that it
cannot parse, and Telegram would offer that batch for ever.
"""

import logging
import re

import telegram

from recado_bot.adapters.base import MALFORMED, Event
from recado_bot.adapters.telegram.contents import Json, files_in, is_announcement, words_in
from recado_bot.rendering.styled import utf16_length
from recado_core.identity.ids import AccountId, MessageId
from recado_core.mailbox.messages import Chat, Incoming, Moved, Press, Quote, Reachable, Sender

log = logging.getLogger(__name__)

_UNSEEN = "[Telegram does not show you what it holds]"
ALLOWED_UPDATES = ("message", "edited_message", "callback_query", "my_chat_member")
# Apps cut a long paste at a line or a space, somewhere in the second half of 4,096 units.
_MAY_BE_CUT = 2048
_EDITABLE_SECONDS = 48 * 3600
_COMMAND_FOR = re.compile(r"(/\w+)@(\w+)")


def translate(update: Json, me: telegram.User) -> Event | None:
    try:
        return _event(update, f"{me.id}:{update['update_id']}", me)
    except MALFORMED as error:
        log.warning("Skipped a malformed update: %r", error)
        return None


def _event(update: Json, event_id: str, me: telegram.User) -> Event | None:
    if (query := update.get("callback_query", {})).keys() >= {"message", "data"}:
        return Press(
            event_id=event_id,
            chat=_chat(query["message"]),
            sender=_sender(query["from"]),
            message_id=MessageId(str(query["message"]["message_id"])),
            data=query["data"],
        )
    if change := update.get("my_chat_member"):
        return Reachable(
            event_id=event_id,
            chat=_chat(change),
            account=_sender(change["from"]).account,
            reachable=change["new_chat_member"]["status"] not in ("kicked", "left"),
        )
    message = update.get("message") or update.get("edited_message", {})
    if "from" not in message:
        return None
    chat, edited = _chat(message), "message" not in update
    if old_id := message.get("migrate_from_chat_id"):
        return Moved(event_id=event_id, chat=chat, old_id=str(old_id))
    if new_id := message.get("migrate_to_chat_id"):
        return Moved(event_id=event_id, chat=chat.but(id=str(new_id)), old_id=chat.id)
    if is_announcement(message) or _is_for_another_bot(message, me):
        return None
    if edited and not _is_retyped(message):
        return None
    sender = _sender(message["from"])
    if posing := message.get("sender_chat"):  # `from` is then a fake that many share
        sender = sender.but(name=_name(posing), is_bot=False, anonymous=True)
    incoming = Incoming(
        event_id=event_id,
        chat=chat,
        sender=sender,
        message_id=MessageId(str(message["message_id"])),
        sent_at=message["edit_date" if edited else "date"],
        edited=edited,
        continues=utf16_length(message.get("text", "")) >= _MAY_BE_CUT,
        album=message.get("media_group_id"),
        chat_title=message["chat"].get("title", ""),
    )
    try:
        return _filled(incoming, message, me)
    except MALFORMED as error:  # a kind that has changed
        log.warning("Could not read a message in %s: %r", chat.address, error)
        return incoming.but(unreadable="unreadable_message")


def _is_retyped(edit: Json) -> bool:
    """Telegram also calls it an edit when a location moves, or an old message gets a reaction."""
    in_time = "edit_date" in edit and edit["edit_date"] - edit["date"] <= _EDITABLE_SECONDS
    return in_time and bool(edit.keys() & {"text", "caption", "rich_message"})


def _is_for_another_bot(message: Json, me: telegram.User) -> bool:
    command = _COMMAND_FOR.match(message.get("text") or message.get("caption", ""))
    if command is None or "forward_origin" in message:
        return False
    return command[2].lower() != (me.username or "").lower()


def _filled(incoming: Incoming, message: Json, me: telegram.User) -> Incoming:
    words, files = words_in(message), files_in(message)
    replied = message.get("reply_to_message", {})
    if "forum_topic_created" in replied:  # every message in a topic "replies" to it
        replied = {}
    text, mentioned = _without_mention(words, me)
    entities = (*message.get("entities", ()), *message.get("caption_entities", ()))
    mentioned |= any(entity.get("user", {}).get("id") == me.id for entity in entities)
    quote: Quote | None
    if origin := message.get("forward_origin"):  # never a command, nor the sender's request
        quote = Quote(author=_writer(origin), text=words, forwarded=True, at=origin["date"])
        text, mentioned = "", False
    elif bot := message.get("via_bot"):  # the sender chose these words, but did not write them
        quote, text = Quote(author=_name(bot), text=words, forwarded=True), ""
    else:
        quote = _quote(message, replied, me)
    found = {
        "text": text,
        "quote": quote,
        "attachments": files_in(replied or message.get("external_reply", {}), quoted=True) + files,
        "addressed": mentioned or replied.get("from", {}).get("id") == me.id,
        "unreadable": None if words or files else "unreadable_message",
    }
    return Incoming.model_validate(dict(incoming) | found)


def _without_mention(text: str, me: telegram.User) -> tuple[str, bool]:
    """A mention inside a sentence is part of it, and stays."""
    mention = rf"@{me.username}\b"
    if command := re.match(rf"(/\w+){mention}", text, re.IGNORECASE):
        return command[1] + text[command.end() :], True
    found = re.search(rf"(?<!\w){mention}", text, re.IGNORECASE)
    return re.sub(rf"^{mention}[\s,:]*", "", text, flags=re.IGNORECASE), found is not None


def _chat(message: Json) -> Chat:
    # Ordinary reply threads have a thread id too, but only topics can be sent to.
    thread = str(message["message_thread_id"]) if message.get("is_topic_message") else None
    private = message["chat"]["type"] == "private"
    return Chat(platform="telegram", id=str(message["chat"]["id"]), thread=thread, private=private)


def _sender(user: Json) -> Sender:
    return Sender(
        account=AccountId(f"telegram:{user['id']}"),
        name=_name(user),
        language=user.get("language_code"),
        is_bot=user.get("is_bot", False),
    )


def _name(who: Json) -> str:
    """Give the name of a user or a chat."""
    names = (who.get("title"), who.get("first_name"), who.get("last_name"))
    return " ".join(filter(None, names)) or "someone"


def _writer(origin: Json) -> str:
    who = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or {}
    name = origin.get("sender_user_name") or _name(who)
    return f"{name} ({origin['author_signature']})" if "author_signature" in origin else name


def _quote(message: Json, replied: Json, me: telegram.User) -> Quote | None:
    chosen = message.get("quote", {}).get("text")
    if outside := message.get("external_reply"):
        words = "\n".join(filter(None, (chosen, words_in(outside))))
        author = f"{_writer(outside['origin'])}, in another chat"
        return Quote(author=author, text=words or ("" if files_in(outside) else _UNSEEN))
    if story := message.get("reply_to_story"):
        return Quote(author=f"a story by {_name(story['chat'])}", text=_UNSEEN)
    if not replied:
        return Quote(author="another chat", text=chosen) if chosen else None
    words = chosen or words_in(replied) or ("" if files_in(replied) else _UNSEEN)
    if origin := replied.get("forward_origin"):
        return Quote(author=_writer(origin), text=words)
    who = replied.get("via_bot") or replied.get("sender_chat") or replied.get("from", {})
    ours = who.get("id") in (me.id, message["chat"]["id"]) and "sender_chat" not in replied
    return Quote(author=None if ours else _name(who), text=words)
