"""Looking in a mailbox. Folders are opened read-only, so nothing becomes read by it."""

import functools
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any

from recado_features.accounts.access import Access
from recado_features.mail.folders import INBOX, Folders
from recado_features.mail.mail_servers import Imap
from recado_tools.formats import mail
from recado_tools.tool import ToolError

Criteria = list[object]

LARGEST = 35 * 2**20
LATEST = 200  # of a folder's mails, whose headers cost little to fetch
# How much of a mail to fetch: its headers, enough for a preview, or enough to search its text.
HEADERS = "BODY.PEEK[HEADER.FIELDS (DATE FROM TO CC BCC SUBJECT MESSAGE-ID REFERENCES IN-REPLY-TO)]"
START, TEXT = "BODY.PEEK[]<0.24000>", "BODY.PEEK[]<0.400000>"
_SEARCHED_AT_ONCE = 50_000  # imaplib refuses a very long answer
_FETCHED_AT_ONCE = 500  # servers refuse a very long command
_GMAIL_PLACES = {b"\\draft": "drafts", b"\\inbox": "inbox", b"\\sent": "sent"}
_ID = re.compile(r"\[?([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{3})-(\d{1,10})\]?")


@dataclass(frozen=True)
class Mail:
    id: str
    uid: int
    folder: str
    place: str  # `inbox`, `sent`, `drafts`, `archive` and so on, or else its folder's name
    at: datetime
    flags: frozenset[str]
    size: int
    start: Message  # perhaps cut short
    fetched: int  # bytes
    thread: int = 0  # Gmail's number for it

    @property
    def message_id(self) -> str:
        return next(iter(message_ids(self.header("message-id"))), "")

    @functools.cached_property
    def text(self) -> str:
        return mail.all_words(self.start)

    def header(self, name: str) -> str:
        return mail.header(self.start, name)

    def people(self, name: str) -> list[tuple[str, str]]:
        return mail.people(self.start, name)

    def addresses(self, *names: str) -> set[str]:
        return {address.lower() for name in names for _, address in self.people(name)}

    @property
    def sender(self) -> str:
        """Give the sender as a mail program shows it."""
        return next((name or address for name, address in self.people("from")), "?")

    @property
    def answers(self) -> list[str]:
        """The ids of the thread before it, oldest first."""
        named = f"{self.header('references')} {self.header('in-reply-to')}"
        return list(dict.fromkeys(message_ids(named)))


def message_ids(text: str) -> list[str]:
    """Find the message ids that can stand in a search or a header as they are."""
    return re.findall(r"<[!#$&'+-;=?-Z^-z|~]{3,250}>", text)


def _tag(text: object, length: int) -> str:
    return hashlib.sha256(str(text).encode()).hexdigest()[:length]


def is_mail_id(given: str) -> bool:
    return bool(_ID.fullmatch(given.strip()))


def owner_of(accesses: Sequence[Access], mail_id: str) -> Access:
    parts = _ID.fullmatch(mail_id.strip())
    if found := [one for one in accesses if parts and one.connection.id.startswith(parts[1])]:
        return found[0]
    raise ToolError("no mail has that id. Use one from search_mail.")


class Mailbox:
    """A mailbox, for the length of one IMAP session."""

    def __init__(self, client: Imap, access: Access) -> None:
        self.client = client
        self.address = access.name.lower()
        self.folders = Folders.of(client, is_exchange=access.connection.outlook)
        self.only_ascii = False  # it has refused to search for other letters
        self.folder, self._count, self._validity = "", 0, 0
        self._tag = access.connection.id[:4]

    def open(self, folder: str, *, to_change: bool = False) -> None:
        state = self.client.select_folder(folder, readonly=not to_change)
        self.folder, self._count, self._validity = folder, state[b"EXISTS"], state[b"UIDVALIDITY"]

    def id_of(self, uid: int) -> str:
        """Name a mail in the open folder."""
        return f"{self._tag}{_tag(self.folder, 4)}{_tag(self._validity, 3)}-{uid}"

    def search(self, wanted: Criteria, *, latest: int | None = None) -> list[int]:
        """Search in the open folder, or among its `latest` mails."""
        charset = None if all(str(word).isascii() for word in wanted) else "UTF-8"
        found, step = [], latest or _SEARCHED_AT_ONCE
        for last in range(self._count, 0, -step)[: 1 if latest else None]:
            span = [f"{max(last - step + 1, 1)}:{last}"] if self._count > step else []
            found += self.client.search([*span, *wanted, "UNDELETED"], charset)
        return sorted(found)

    def _fetched(self, uids: Sequence[int], items: list[str]) -> dict[int, dict[bytes, Any]]:
        found: dict[int, dict[bytes, Any]] = {}
        for first in range(0, len(uids), _FETCHED_AT_ONCE):
            found |= self.client.fetch(uids[first : first + _FETCHED_AT_ONCE], items)
        # A server may add news about other mail.
        return {uid: given for uid, given in found.items() if b"INTERNALDATE" in given}

    def dates(self, uids: Sequence[int]) -> dict[int, datetime]:
        heads = self._fetched(uids, ["INTERNALDATE", "BODY.PEEK[HEADER.FIELDS (DATE)]"])
        return {uid: _date(head, mail.parsed(_content(head))) for uid, head in heads.items()}

    def fetch(self, uids: Sequence[int], part: str = START) -> list[Mail]:
        """Fetch a part of each of some mails in the open folder."""
        items = ["INTERNALDATE", "FLAGS", "RFC822.SIZE", part]
        items += ["X-GM-LABELS", "X-GM-THRID"] if self.folders.is_gmail else []
        return [self._mail(uid, given) for uid, given in self._fetched(uids, items).items()]

    def _mail(self, uid: int, given: dict[bytes, Any]) -> Mail:
        start, place = mail.parsed(content := _content(given)), self.folders.use_of(self.folder)
        if place == "all":  # only its labels say where it is
            labels = {x.lower() for x in given.get(b"X-GM-LABELS", ()) if isinstance(x, bytes)}
            place = next(
                (use for label, use in _GMAIL_PLACES.items() if label in labels), "archive"
            )
        return Mail(
            id=self.id_of(uid),
            uid=uid,
            folder=self.folder,
            place=place,
            at=_date(given, start),
            flags=frozenset(flag.decode(errors="replace").lower() for flag in given[b"FLAGS"]),
            size=given[b"RFC822.SIZE"],
            start=start,
            fetched=len(content),
            thread=given.get(b"X-GM-THRID", 0),
        )

    def with_previews(self, uids: Sequence[int]) -> list[Mail]:
        """Fetch the starts of mails, and more of any that begins with pages of styles."""
        mails = {one.uid: one for one in self.fetch(uids)}
        cut = (one for one in mails.values() if one.fetched < one.size)
        wordless = [one.uid for one in cut if not mail.preview(one.start, 1)]
        return list((mails | {one.uid: one for one in self.fetch(wordless, TEXT)}).values())

    def find_all(self, mail_ids: Sequence[str]) -> list[Mail]:
        """Find mails by their ids, or raise if any is gone."""
        wanted = [parts for one in mail_ids if (parts := _ID.fullmatch(one.strip()))]
        found: dict[str, Mail] = {}
        for folder in self.folders.names:
            if uids := [int(parts[4]) for parts in wanted if parts[2] == _tag(folder, 4)]:
                self.open(folder)
                found |= {one.id: one for one in self.fetch(uids)}
        asked = list(dict.fromkeys(one.strip("[] ") for one in mail_ids))
        if gone := [one for one in asked if one not in found]:
            raise ToolError(
                f"{', '.join(gone[:5])} has been moved or deleted. Search for it again."
            )
        return [found[one] for one in asked]

    def find(self, mail_id: str) -> Mail:
        """Find a mail by its id. Its folder is left open."""
        return self.find_all([mail_id])[0]

    def whole(self, mail_id: str) -> tuple[Mail, bytes]:
        if (found := self.find(mail_id)).size > LARGEST:
            raise ToolError(f"that mail is larger than {LARGEST // 2**20} MB.")
        return found, _content(self.client.fetch([found.uid], ["BODY.PEEK[]"]).get(found.uid, {}))

    def has_written_to(self, address: str) -> bool:
        if not (sent := self.folders.uses.get("sent")):
            return False
        self.open(sent)
        # A server matches parts of addresses, so an@example.org would be found in dan@example.org.
        part = max(re.split(r"[{}%*]", address), key=len)
        uids = self.search(["OR", "TO", part, "OR", "CC", part, "BCC", part])[-200:]
        heads = self.client.fetch(uids, ["BODY.PEEK[HEADER.FIELDS (TO CC BCC)]"]).values()
        messages = [mail.parsed(_content(head)) for head in heads]
        named = (a for one in messages for h in ("to", "cc", "bcc") for _, a in mail.people(one, h))
        return address.lower() in map(str.lower, named)

    def next_uid(self) -> tuple[int, int]:
        """The inbox's UIDVALIDITY, and the number that its next mail will have."""
        state = self.client.folder_status(INBOX, ["UIDVALIDITY", "UIDNEXT"])
        return state[b"UIDVALIDITY"], state[b"UIDNEXT"]


def _content(given: dict[bytes, object]) -> bytes:
    found = (value for key, value in given.items() if key.startswith(b"BODY["))
    return next((value for value in found if isinstance(value, bytes)), b"")


def _date(given: dict[bytes, object], start: Message) -> datetime:
    """Date a mail as its sender says, unless that is missing, or would keep it on top of the list
    for ever.
    """
    arrived = given.get(b"INTERNALDATE")
    arrived = arrived.astimezone(UTC) if isinstance(arrived, datetime) else datetime.now(UTC)
    try:
        said = parsedate_to_datetime(mail.header(start, "date"))
        said = said.astimezone(UTC) if said.tzinfo else said.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return arrived
    return arrived if (said - arrived).days >= 2 or said.year < 1971 else said
