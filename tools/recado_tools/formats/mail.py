"""From a mail's bytes to what a person would see in it."""

import base64
import email
import email.policy
import html
import mimetypes
import re
import unicodedata
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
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
    calendar: str  # an invitation or an event that it holds, as iCalendar text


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
    text = _own_text(message)
    short = text
    if not _FORWARDED.match(header(message, "subject")):  # there the quoted mail is the point
        short = _QUOTED.sub(rf"\1{_CUT}", text)
        earlier = _EARLIER_HEADERS.search(short) if "in-reply-to" in message else None
        if earlier and len(short) - earlier.end() > 600:
            short = f"{short[: earlier.end() + 300]}…\n{_CUT}"
    files = [MailPart(name=name, size=len(data)) for name, data in _attachments(message)]
    enclosed = "".join(f"\n\n[An attached mail]\n{_whole(one)}" for one in _enclosed(message))
    return Body(
        text=(text + enclosed).strip(),
        without_history=(short.strip() + enclosed).strip(),
        attachments=files,
        calendar=calendar_data(content),
    )


def as_enclosed(content: bytes) -> str:
    """Give the text of a mail that was attached to another."""
    return _whole(parsed(content))


def _whole(message: Message) -> str:
    named = ((name, header(message, name.lower())) for name in ("From", "To", "Date", "Subject"))
    lines = [f"{name}: {value}" for name, value in named if value]
    lines += [f"Its attachment: {name}" for name, _ in _attachments(message)]
    return "\n".join([*lines, "", _own_text(message)])


def _own_text(message: Message) -> str:
    return _tidy("\n\n".join([*_undelivered(message), *map(_text, _shown(message))]))


def _undelivered(message: Message) -> list[str]:
    """Word a bounce's report (RFC 3464): each address that was not reached, and why."""
    entries = (entry for part in _leaves(message) if _is_report(part) for entry in part.walk())
    lines = []
    for entry in entries:
        if address := header(entry, "final-recipient").rpartition(";")[2].strip():
            why = header(entry, "diagnostic-code").removeprefix("smtp;") or header(entry, "status")
            lines.append(
                f"Delivery {header(entry, 'action') or 'failed'}: {address} ({why.strip()})"
            )
    return lines


def _is_report(part: Message) -> bool:
    return part.get_content_type() == "message/delivery-status"


def preview(message: Message, chars: int) -> str:
    """Give one line of a mail of which only the start was fetched."""
    texts = (_bare(part, quotes=False) for part in _shown(message))
    text = " ".join([*_undelivered(message), next(filter(None, texts), "")]).strip()
    return text if len(text) <= chars else f"{text[:chars]}…"


def all_words(message: Message) -> str:
    """Give all that a search looks at: the headers, the text, and the names of files."""
    headers = (header(message, name) for name in ("from", "to", "cc", "bcc", "subject"))
    leaves = (part for part in message.walk() if not part.is_multipart())
    parts = (_bare(part) if _is_body(part) else _name(part) for part in leaves)
    return " ".join([*headers, *parts])


def _bare(part: Message, *, quotes: bool = True) -> str:
    """Give a part's words on one line, quickly and roughly."""
    text = _decoded(part)
    if part.get_content_subtype() == "html":
        unseen = "style|script|head" if quotes else "style|script|head|blockquote"
        text = re.sub(rf"(?is)<({unseen})\b.*?(</\1>|\Z)", " ", text)
        text = html.unescape(re.sub(r"<[^<>]*(>|\Z)", " ", text))
    return " ".join(_FILLER.sub("", text if quotes else re.sub(r"(?m)^>.*", "", text)).split())


def has_files(message: Message) -> bool:
    """Say whether a mail has attachments, other than the pictures in its text, from its start."""
    for part in message.walk():
        kind = part.get_content_type()
        is_illustration = kind.startswith("image/") and "content-id" in part
        may_have_more = kind == "multipart/mixed" and _is_cut_short(part)
        if may_have_more or kind == "message/rfc822" or (_name(part) and not is_illustration):
            return True
    return False


def _is_cut_short(part: Message) -> bool:
    return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects)


def attachment(content: bytes, *, name: str) -> str | None:
    """Give an attachment in base64."""
    wanted = unicodedata.normalize("NFC", " ".join(name.split())).casefold()
    found = (data for own, data in _attachments(parsed(content)) if own.casefold() == wanted)
    return next((base64.b64encode(data).decode() for data in found), None)


def bare_subject(subject: str) -> str:
    """Give a subject without its "Re:" and the like, in any language."""
    return re.sub(r"^(\w{1,4} ?: *)+", "", subject).casefold()


def calendar_data(content: bytes) -> str:
    """Give the invitation or the event that a mail carries, as iCalendar text."""
    for part in parsed(content).walk():
        is_named = _name(part).lower().endswith(".ics")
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
        # The last is what a phone shows, unless that is a picture of what the plain one says.
        forms = [list(_shown(part)) for part in reversed(_parts(message))]
        sizes = [len(re.sub(r"\S*://\S*", "", " ".join(map(_bare, form)))) for form in forms]
        yield from next(f for f, size in zip(forms, sizes, strict=True) if 2 * size >= max(sizes))
    elif parts := _parts(message):
        for part in parts:
            yield from _shown(part)
    elif _is_body(message):
        yield message


def _leaves(part: Message) -> list[Message]:
    return [leaf for inner in _parts(part) for leaf in _leaves(inner)] or [part]


def _mail_in(part: Message) -> Message | None:
    """Give the mail that a part is, if it is one."""
    if part.get_content_type() != "message/rfc822":
        return parsed(_payload(part)) if _name(part).lower().endswith(".eml") else None
    inner = part.get_payload()
    if not (isinstance(inner, list) and inner and isinstance(inner[0], Message)):
        return None
    if _raw(part, "content-transfer-encoding").lower() == "base64":  # forbidden, but done
        return parsed(base64.b64decode(f"{inner[0].get_payload()}=="))
    return inner[0]


def _enclosed(message: Message) -> list[Message]:
    return [inner for part in _leaves(message) if (inner := _mail_in(part)) is not None]


def _name(part: Message) -> str:
    given = _words(part.get_filename() or "") if _is_ascii(part) else _unencoded_name(part)
    return unicodedata.normalize("NFC", re.sub(r"[/\\]", "_", given))[-120:]


def _attachments(message: Message, depth: int = 3) -> list[tuple[str, bytes]]:
    """List a mail's files, with those of any mail that is attached to it."""
    files = []
    for part in (leaf for leaf in _leaves(message) if not (_is_body(leaf) or _is_report(leaf))):
        name = (
            _name(part) or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
        )
        inner = _mail_in(part)
        files.append((name, inner.as_bytes() if inner and part.is_multipart() else _payload(part)))
        files += _attachments(inner, depth - 1) if inner and depth else []
    found: dict[str, bytes] = {}
    for name, data in files:
        is_taken = name.casefold() in map(str.casefold, found)
        found[f"{len(found) + 1}-{name}" if is_taken else name] = data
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
