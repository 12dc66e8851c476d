"""From a mail's bytes to what a person would see in it."""

import base64
import email
import email.policy
import html
import mimetypes
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses
from typing import TypedDict

from recado_core.text.decoding import decode

_HIDDEN = re.compile(
    r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|font-size\s*:\s*0+(px)?\s*(;|$)"
)
_FILLER = re.compile(
    "[\u00ad\u034f\u200b\u2007\ufeff]|(?<!\\w)\u200c"
)  # newsletters pad with these
_QUOTED = re.compile(r"(?m)((?:^>.*\n){4})(?:^>.*\n?){8,}")
# Outlook quotes with no marks: the earlier mail's headers, in any language, and then its text.
_EARLIER_HEADERS = re.compile(r"(?m)^[\w ]{2,15}: .{0,200}@.*\n(?:^[\w ]{2,15}: .*\n){3,}")
_FORWARDED = re.compile(r"(?i)\s*(fwd?|rv|wg|tr|enc|i)\s*:")
_CUT = "[Quoted history is left out here.]\n"
_LONGEST_LINK = 200


class MailPart(TypedDict):
    name: str
    size: int


class Body(TypedDict):
    text: str
    without_history: str
    attachments: list[MailPart]


def parsed(content: bytes) -> Message:
    """The older policy, since the newer one raises on headers that real mail has."""
    return email.message_from_bytes(content, policy=email.policy.compat32)


def _raw(message: Message, name: str) -> str:
    values = (value for key, value in message.raw_items() if key.lower() == name)
    sent = ", ".join(values)[:8000].encode("utf-8", "surrogateescape")
    return " ".join(decode(sent, None if _is_utf8(sent) else message.get_content_charset()).split())


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


def _words(raw: str) -> str:
    def run(found: re.Match[str]) -> str:
        try:
            pieces = decode_header(found[0])
        except HeaderParseError:
            return found[0]
        return "".join(decode(p, charset) if isinstance(p, bytes) else p for p, charset in pieces)

    word = r"=\?[^?\s]+\?[bqBQ]\?[^?]*\?="
    return " ".join(re.sub(rf"{word}(?:\s*{word})*", run, raw).split())


def header(message: Message, name: str) -> str:
    """Decoded, and on one line."""
    return _words(_raw(message, name))


def people(message: Message, name: str) -> list[tuple[str, str]]:
    """Names and addresses. They are split before they are decoded, as a name may hold a comma."""
    raw = _raw(message, name)
    found = [(_words(who), address) for who, address in getaddresses([raw]) if "@" in address]
    return found or [("", address) for address in re.findall(r"[\w.+'-]{1,64}@[\w.-]+", raw)]


def body(content: bytes) -> Body:
    message = parsed(content)
    text = _tidy("\n\n".join(_text(part) for part in _shown(message)))
    short = text
    if not _FORWARDED.match(header(message, "subject")):  # there the quoted mail is the point
        short = _QUOTED.sub(rf"\1{_CUT}", text)
        earlier = _EARLIER_HEADERS.search(short) if "in-reply-to" in message else None
        if earlier and len(short) - earlier.end() > 600:
            short = f"{short[: earlier.end() + 300]}…\n{_CUT}"
    files = [MailPart(name=name, size=len(data)) for name, data in _attachments(message)]
    return Body(text=text, without_history=short.strip(), attachments=files)


def preview(message: Message, chars: int) -> str:
    """Give one line of a mail of which only the start was fetched."""
    for part in _shown(message):
        text = _decoded(part)
        if part.get_content_subtype() == "html":
            text = re.sub(r"(?is)<(style|script|head|blockquote)\b.*?(</\1>|\Z)", " ", text)
            text = html.unescape(re.sub(r"<[^<>]*(>|\Z)", " ", text))
        if text := " ".join(_FILLER.sub("", re.sub(r"(?m)^>.*", "", text)).split()):
            return text if len(text) <= chars else f"{text[:chars]}…"
    return ""


def attachment(content: bytes, *, name: str) -> str | None:
    """Give an attachment in base64."""
    found = (
        data for own, data in _attachments(parsed(content)) if own.casefold() == name.casefold()
    )
    return next((base64.b64encode(data).decode() for data in found), None)


def calendar_data(content: bytes) -> str:
    """Give the invitation or the event that a mail carries, as iCalendar text."""
    for part in parsed(content).walk():
        is_named = (part.get_filename() or "").lower().endswith(".ics")
        if is_named or part.get_content_type() in ("text/calendar", "application/ics"):
            return decode(_payload(part), part.get_content_charset())
    return ""


def _parts(message: Message) -> list[Message]:
    inner = message.get_payload() if message.get_content_maintype() == "multipart" else None
    return [one for one in inner if isinstance(one, Message)] if isinstance(inner, list) else []


def _is_body(part: Message) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    is_text |= part.get_content_maintype() == "multipart"  # one whose boundary is missing
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _shown(message: Message) -> Iterator[Message]:
    if message.get_content_type() == "multipart/alternative" and _parts(message):
        # The last is what a phone shows. The plain one may only say to use another program.
        forms = (list(_shown(part)) for part in reversed(_parts(message)))
        yield from next((form for form in forms if any(_decoded(p).strip() for p in form)), [])
    elif parts := _parts(message):
        for part in parts:
            yield from _shown(part)
    elif _is_body(message):
        yield message


def _attachments(message: Message) -> list[tuple[str, bytes]]:
    def leaves(part: Message) -> list[Message]:
        return [leaf for inner in _parts(part) for leaf in leaves(inner)] or [part]

    found: dict[str, bytes] = {}
    for part in (leaf for leaf in leaves(message) if not _is_body(leaf)):
        given = _words(part.get_filename() or "") if _is_ascii(part) else _unencoded_name(part)
        name = re.sub(r"[/\\]", "_", given)[-120:]
        name = name or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
        name = f"{len(found) + 1}-{name}" if name in found else name
        inner = part.get_payload()
        is_mail = isinstance(inner, list) and inner and isinstance(inner[0], Message)
        found[name] = inner[0].as_bytes() if is_mail else _payload(part)  # type: ignore[index,union-attr]
    return list(found.items())


def _is_ascii(part: Message) -> bool:
    return (_raw(part, "content-disposition") + _raw(part, "content-type")).isascii()


def _unencoded_name(part: Message) -> str:
    copy = Message()
    for name in ("content-disposition", "content-type"):
        copy[name] = _raw(part, name)
    return copy.get_filename() or ""


def _payload(part: Message) -> bytes:
    if _raw(part, "content-transfer-encoding").lower() == "base64":
        letters = re.sub(r"[^A-Za-z0-9+/]", "", str(part.get_payload()))
        if len(letters) % 4 == 1:  # it was cut short, and would be given back undecoded
            return base64.b64decode(letters[:-1])
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _decoded(part: Message) -> str:
    charset = part.get_content_charset()
    text = decode(_payload(part), None if charset == "us-ascii" else charset).replace("\r\n", "\n")
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    space = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    return re.sub(r"(?m)(?<!^--) \n(?=[^>\n])", space, text)


def _text(part: Message) -> str:
    return _from_html(_decoded(part)) if part.get_content_subtype() == "html" else _decoded(part)


def _from_html(markup: str) -> str:
    import bs4
    from markdownify import MarkdownConverter

    page = bs4.BeautifulSoup(markup, "lxml")
    for unseen in page(["head", "style", "script"]):
        unseen.extract()
    for styled in page.find_all(style=_HIDDEN):
        # A size of 0 around a layout's columns is undone by each of them.
        if "font-size" not in str(styled["style"]) or not styled.find(
            style=re.compile("font-size")
        ):
            styled.extract()
    for tag in page(["table", "tr", "td", "th"]):  # in mail, tables are mostly for layout
        tag.append(" ")
        tag.name = "div" if tag.name in ("table", "tr") else "span"
    for link in page("a", href=True):
        if len(link["href"]) > _LONGEST_LINK or not link.get_text(strip=True):
            del link["href"]
    converter = MarkdownConverter(
        strip=["img", "b", "strong", "i", "em"], escape_asterisks=False, escape_underscores=False
    )
    return str(converter.convert_soup(page))


def _tidy(text: str) -> str:
    lines = (line.rstrip() for line in _FILLER.sub("", text).replace("\xa0", " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
