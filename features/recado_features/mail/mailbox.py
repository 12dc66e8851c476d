"""Looking in a mailbox. Folders are opened read-only, so nothing becomes read by it."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import parsedate_to_datetime

from recado_features.accounts.access import Access
from recado_features.mail.folders import INBOX, Folders
from recado_features.mail.mail_servers import Imap
from recado_tools.formats import mail
from recado_tools.tool import ToolError

Criteria = list[object]

LARGEST = 35 * 2**20
_START_BYTES = 24_000  # its headers, and enough for a preview
_AT_ONCE = 50_000  # imaplib refuses a very long answer
_MOST_FOLDERS = 40
_DATED = 200  # of a folder's matches, where the server cannot sort them
_FIELDS = {"from": "FROM", "to": "TO", "cc": "CC", "subject": "SUBJECT"}
_TERM = re.compile(r'(?i)(?:\b(from|to|cc|subject|after|before):)?(?:["“]([^"”]*)["”]|([^\s"“”]+))')
_ID = re.compile(r"\[?([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{3})-(\d{1,10})\]?")


@dataclass(frozen=True)
class Mail:
    id: str
    folder: str
    at: datetime
    flags: frozenset[str]
    size: int
    start: Message  # perhaps cut short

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


def criteria(query: str) -> Criteria:
    """Every word must be there. Nothing in a query can be taken for IMAP's own syntax."""
    found: Criteria = []
    for field, phrase, word in _TERM.findall(query[:500]):
        if (field := field.lower()) in ("after", "before"):
            try:
                day = datetime.fromisoformat((phrase or word).replace("/", "-")).date()
            except ValueError:
                raise ToolError(f"write {field}:2026-01-31.") from None
            found += ["SENTSINCE" if field == "after" else "SENTBEFORE", day]
        else:
            pieces = re.split(r"[(){}\[\]%*\\\x00-\x1f\x7f]", phrase or word.strip(",;?!¿¡"))
            found += [
                x for p in pieces if p.strip() for x in (_FIELDS.get(field, "TEXT"), p.strip())
            ]
    if query.strip(" *") and not found:
        raise ToolError("the query has no word to search for.")
    return found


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
        self.folders = Folders.of(client)
        self._tag = access.connection.id[:4]
        self._folder, self._count, self.validity = "", 0, 0

    def open(self, folder: str, *, to_change: bool = False) -> None:
        state = self.client.select_folder(folder, readonly=not to_change)
        self._folder, self._count, self.validity = folder, state[b"EXISTS"], state[b"UIDVALIDITY"]

    def search(self, wanted: Criteria) -> list[int]:
        """Search in the open folder."""
        charset = None if all(str(one).isascii() for one in wanted) else "UTF-8"
        return sorted(self.client.search([*wanted, "UNDELETED"], charset))

    def newest(self, folders: Iterable[str], wanted: Criteria, most: int) -> list[Mail]:
        """Fetch the newest matches. Only the start of each mail that is returned is downloaded."""
        dated = []
        for folder in list(dict.fromkeys(folders))[:_MOST_FOLDERS]:
            self.open(folder)
            # Mail is numbered as it was put there, which in an archive need not be by date.
            dated += [(at, uid, folder) for uid, at in self._candidates(wanted, most).items()]
        chosen = sorted(dated, reverse=True)[:most]
        found = []
        for folder in dict.fromkeys(folder for _, _, folder in chosen):
            if folder != self._folder:
                self.open(folder)
            found += self.fetch([uid for _, uid, own in chosen if own == folder])
        return sorted(found, key=lambda one: (one.at, int(one.id.partition("-")[2])), reverse=True)

    def _candidates(self, wanted: Criteria, most: int) -> dict[int, datetime]:
        """Find the newest matches in the open folder.

        If the latest mail has enough matches, the server need read no text older than those.
        """
        if not self._count:
            return {}
        older = max(self._count - _DATED, 0)
        found = self._dates(self.search([f"{older + 1}:{self._count}", *wanted]))
        if len(found) >= most:
            oldest = sorted(found.values())[-most]
            wanted = ["SENTSINCE", (oldest - timedelta(days=1)).date(), *wanted]
        return found | self._dates(self._last(wanted, most, older))

    def _dates(self, uids: list[int]) -> dict[int, datetime]:
        heads = self.client.fetch(uids, ["INTERNALDATE", "BODY.PEEK[HEADER.FIELDS (DATE)]"])
        return {uid: _date(head) for uid, head in heads.items()}

    def _last(self, wanted: Criteria, most: int, among: int) -> list[int]:
        found: list[int] = []
        for last in range(among, 0, -_AT_ONCE):
            span = [f"{max(last - _AT_ONCE + 1, 1)}:{last}", *wanted]
            found += self.search(span)[::-1]
            if len(found) >= most:
                break
        if len(found) > _DATED and self.client.has_capability("SORT"):
            ranked = self.client.sort(["REVERSE", "DATE"], ["UID", _as_ranges(found)])
            return list(ranked[:most])
        return found[:_DATED]

    def fetch(self, uids: Sequence[int]) -> list[Mail]:
        """Fetch mails from the open folder."""
        parts = ["INTERNALDATE", "FLAGS", "RFC822.SIZE", f"BODY.PEEK[]<0.{_START_BYTES}>"]
        return [
            Mail(
                id=f"{self._tag}{_tag(self._folder, 4)}{_tag(self.validity, 3)}-{uid}",
                folder=self._folder,
                at=_date(given),
                flags=frozenset(flag.decode().lower() for flag in given[b"FLAGS"]),
                size=given[b"RFC822.SIZE"],
                start=mail.parsed(_content(given)),
            )
            for uid, given in self.client.fetch(uids, parts).items()
            if b"RFC822.SIZE" in given  # a server may add news about other mail
        ]

    def find(self, mail_id: str, *, to_change: bool = False) -> tuple[int, Mail]:
        """Find a mail by its id. Its folder is left open."""
        parts = _ID.fullmatch(mail_id.strip())
        for folder in (one for one in self.folders.names if parts and _tag(one, 4) == parts[2]):
            self.open(folder, to_change=to_change)
            assert parts is not None
            if _tag(self.validity, 3) == parts[3] and (found := self.fetch([int(parts[4])])):
                return int(parts[4]), found[0]
        raise ToolError("that mail has been moved or deleted. Search for it again.")

    def whole(self, mail_id: str) -> tuple[Mail, bytes]:
        uid, found = self.find(mail_id)
        if found.size > LARGEST:
            raise ToolError(f"that mail is larger than {LARGEST // 2**20} MB.")
        return found, _content(self.client.fetch([uid], ["BODY.PEEK[]"])[uid])

    def thread(self, mail_id: str, most: int) -> list[Mail]:
        """The newest of it, oldest first."""
        _, asked = self.find(mail_id)
        own = message_ids(asked.header("message-id"))
        known = [*asked.answers[:1], *asked.answers[1:][-most:], *own]
        tests = [("HEADER", "Message-ID", one) for one in known]
        tests += [
            ("HEADER", h, one) for one in {*known[:1], *own} for h in ("References", "In-Reply-To")
        ]
        wanted: Criteria = [*["OR"] * (len(tests) - 1), *(word for test in tests for word in test)]
        found = self.newest(self.folders.searched, wanted, most) if tests else []
        once = {one.header("message-id") or one.id: one for one in (*found, asked)}
        return sorted(once.values(), key=lambda one: one.at)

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


def _as_ranges(uids: list[int]) -> str:
    """The newest of them, in a command of a length that servers take."""
    runs: list[list[int]] = []
    for uid in sorted(uids):
        if runs and runs[-1][1] == uid - 1:
            runs[-1][1] = uid
        else:
            runs.append([uid, uid])
    return ",".join(f"{first}:{last}" for first, last in runs[-600:])


def _content(given: dict[bytes, object]) -> bytes:
    found = (value for key, value in given.items() if key.startswith(b"BODY["))
    return next((value for value in found if isinstance(value, bytes)), b"")


def _date(given: dict[bytes, object]) -> datetime:
    """Date a mail as its sender says, unless that is missing, or would keep it on top of the list
    for ever.
    """
    arrived = given.get(b"INTERNALDATE")
    arrived = arrived.astimezone(UTC) if isinstance(arrived, datetime) else datetime.now(UTC)
    try:
        said = parsedate_to_datetime(mail.header(mail.parsed(_content(given)), "date"))
        said = said.astimezone(UTC) if said.tzinfo else said.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return arrived
    return arrived if (said - arrived).days >= 2 or said.year < 1971 else said
