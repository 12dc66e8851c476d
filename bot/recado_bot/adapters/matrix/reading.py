"""What a Matrix event holds, in words and files. It is whatever the sender's program chose."""

import json
import re
from typing import Any

from recado_core.mailbox.messages import Attachment

Content = dict[str, Any]

_FILE_TYPES = ("m.file", "m.image", "m.audio", "m.video")
_GALLERIES = ("m.gallery", "dm.filament.gallery")
_POLLS = ("m.poll.start", "org.matrix.msc3381.poll.start")
_REPLY_FALLBACK = re.compile(r"\A> [<*].*\n(?:>.*\n)*\n?")

READ = ("m.room.message", "m.sticker", *_POLLS)
# Someone is waiting for an answer to these, so they are told that there will be none.
UNREADABLE = (
    *("m.call.invite", "m.call.notify", "org.matrix.msc4075.call.notify"),
    *("m.rtc.notification", "org.matrix.msc4075.rtc.notification"),
    *("m.beacon_info", "org.matrix.msc3672.beacon_info"),
)


def field(source: object, *path: str) -> Any:
    for name in path:
        source = source.get(name) if isinstance(source, dict) else None
    return source


def words_in(kind: str, content: Content) -> str:
    if kind in _POLLS:
        return _poll(content)
    body: str = content.get("body", "")
    if kind == "m.sticker":
        return f"[Sticker {body}]"
    if content.get("msgtype") in _FILE_TYPES:  # its body is a caption only beside a file name
        return body.strip() if content.get("filename", body) != body else ""
    if field(content, "m.relates_to", "m.in_reply_to"):
        body = _REPLY_FALLBACK.sub("", body)
    match content["msgtype"]:
        case "m.location":
            place = ", ".join(content["geo_uri"].removeprefix("geo:").split(";")[0].split(",")[:2])
            return f"[Location: {place}]\n{body}".strip()
        case "m.emote":
            return f"*{body}*"
        case "m.key.verification.request":
            return ""
    return body.strip()  # as the spec asks of a kind that is not known


def files_in(content: Content, *, quoted: bool = False) -> tuple[Attachment, ...]:
    if content.get("msgtype") in _GALLERIES:
        return tuple(_file(item).but(quoted=quoted) for item in content["itemtypes"])
    return (_file(content).but(quoted=quoted),) if content.get("msgtype") in _FILE_TYPES else ()


def _file(content: Content) -> Attachment:
    return Attachment(
        reference=json.dumps(content.get("file") or {"url": content["url"]}),
        name=content.get("filename") or content["body"],
        size=field(content, "info", "size"),
        media_type=field(content, "info", "mimetype"),
        voice="org.matrix.msc3245.voice" in content,
    )


def _poll(content: Content) -> str:
    def words(block: Content) -> str:
        return str(block.get("org.matrix.msc1767.text") or block["m.text"][0]["body"])

    poll = content.get("m.poll") or content[_POLLS[1]]
    return "\n".join(
        [f"[Poll: {words(poll['question'])}]", *(f"- {words(one)}" for one in poll["answers"])]
    )
