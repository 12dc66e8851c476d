"""What a Telegram message holds, in words and files."""

from collections.abc import Callable, Iterator
from typing import Any

from recado_core.mailbox.messages import Attachment

Json = dict[str, Any]

# What Telegram itself announces. No one is waiting for an answer to these.
_ANNOUNCEMENTS = (
    *("new_chat_", "left_chat_", "chat_owner_", "delete_chat_photo", "chat_background_set"),
    *("group_chat_created", "supergroup_chat_created", "channel_chat_created", "migrate_"),
    *("message_auto_delete_", "pinned_message", "forum_topic_", "general_forum_topic_"),
    *("video_chat_", "boost_added", "proximity_alert_", "connected_website", "write_access_"),
    *("giveaway_created", "giveaway_completed", "managed_bot_", "poll_option_", "checklist_tasks_"),
    *("direct_message_price_", "paid_message_price_", "suggested_post_a", "suggested_post_d"),
    *("suggested_post_paid", "suggested_post_refunded"),
)
# In the order of preference, since an animation is also a document.
_FILES = {
    "photo": "photo.jpg",
    "voice": "voice.ogg",
    "voice_note": "voice.ogg",
    "video_note": "video.mp4",
    "video": "video.mp4",
    "animation": "animation.mp4",
    "audio": "audio",
    "document": "file",
}


def is_announcement(message: Json) -> bool:
    return any(name.startswith(_ANNOUNCEMENTS) for name in message)


def words_in(message: Json) -> str:
    details = (describe(message[kind]) for kind, describe in _DETAILS.items() if kind in message)
    entities = (*message.get("entities", ()), *message.get("caption_entities", ()))
    hidden = [entity["url"] for entity in entities if "url" in entity]
    typed = message.get("text") or message.get("caption") or ""
    if typed and "paid_media" in message:
        typed += "\n[With paid media, which you cannot see]"
    return "\n".join(filter(None, [next(details, ""), typed, *hidden])).strip()


def files_in(message: Json, *, quoted: bool = False) -> tuple[Attachment, ...]:
    own = _file(message) or _file(message.get("live_photo", {}))
    files = (own, *map(_file, _blocks(message.get("rich_message"))))
    return tuple(file.but(quoted=quoted) for file in files if file)


def _file(holder: Json) -> Attachment | None:
    if (kind := next((kind for kind in _FILES if holder.get(kind)), None)) is None:
        return None
    file = holder[kind][-1] if kind == "photo" else holder[kind]
    return Attachment(
        reference=file["file_id"],
        name=file.get("file_name") or _FILES[kind],
        size=file.get("file_size"),
        media_type=file.get("mime_type"),
        voice=kind in ("voice", "voice_note", "video_note"),
    )


def _blocks(node: Any) -> Iterator[Json]:
    for child in (*node.get("blocks", ()), *node.get("items", ())) if node else ():
        yield child
        yield from _blocks(child)


def _place(location: Json) -> str:
    return f"{location['latitude']}, {location['longitude']}"


def _contact(contact: Json) -> str:
    name = " ".join(filter(None, (contact["first_name"], contact.get("last_name"))))
    card = (line for line in contact.get("vcard", "").splitlines() if line.startswith(_ON_A_CARD))
    return "\n".join([f"[Contact: {name}, {contact['phone_number']}]", *card])


def _poll(poll: Json) -> str:
    options = (f"- {one['text']} ({one['voter_count']} votes)" for one in poll["options"])
    return "\n".join(
        filter(None, [f"[Poll: {poll['question']}]", poll.get("description"), *options])
    )


def _checklist(checklist: Json) -> str:
    def box(task: Json) -> str:
        return "[x]" if task.get("completion_date") or task.get("completed_by_user") else "[ ]"

    tasks = (f"- {box(task)} {task['text']}" for task in checklist["tasks"])
    return "\n".join([f"[Checklist: {checklist['title']}]", *tasks])


def _rich(node: Any) -> str:
    """A rich message, or any block or run of text in one."""
    if not isinstance(node, dict):
        return "".join(map(_rich, node)) if isinstance(node, list) else node or ""
    fields = ("summary", "text", "alternative_text", "expression")
    lines = [_rich(node.get(name)) for name in fields]
    lines += map(_rich, (*node.get("blocks", ()), *node.get("items", ())))
    lines += (" | ".join(map(_rich, row)) for row in node.get("cells", ()))
    lines += [_rich(node.get("caption")), _rich(node.get("credit"))]
    if "location" in node:
        lines.append(f"[Location: {_place(node['location'])}]")
    box = ("[x]" if node.get("is_checked") else "[ ]") if node.get("has_checkbox") else None
    link = f"({node['url']})" if "url" in node else None
    return " ".join(filter(None, [node.get("label"), box, "\n".join(filter(None, lines)), link]))


_ON_A_CARD = ("TEL", "EMAIL", "ADR", "ORG", "TITLE", "BDAY", "URL", "NOTE")
# A venue also has a location, so it comes first.
_DETAILS: dict[str, Callable[[Json], str]] = {
    "venue": lambda one: f"[Place: {one['title']}, {one['address']} ({_place(one['location'])})]",
    "location": lambda one: f"[Location: {_place(one)}]",
    "contact": _contact,
    "poll": _poll,
    "checklist": _checklist,
    "rich_message": _rich,
    "sticker": lambda one: f"[Sticker {one.get('emoji', '')}]",
    "dice": lambda one: f"[Rolled {one['emoji']}: {one['value']}]",
    "game": lambda one: f"[Game: {one['title']}. {one['description']}]",
    "invoice": lambda one: f"[Invoice: {one['title']}. {one['description']}]",
}
