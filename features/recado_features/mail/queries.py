"""A search of mail as the model writes it, such as `from:school (trip OR museum) newer_than:7d`.

What is not understood is refused, so that no mistake can pass for "nothing matches".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from recado_core.text import letters
from recado_features.mail.mailbox import Mail
from recado_tools.formats import mail
from recado_tools.tool import ToolError

_HEADERS = ("from", "to", "cc", "bcc", "subject")
_STATES = {
    "read": ("seen", True),
    "unread": ("seen", False),
    "flagged": ("flagged", True),
    "starred": ("flagged", True),
    "answered": ("answered", True),
    "unanswered": ("answered", False),
}
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 31, "y": 24 * 366}
_UNDERSTOOD = (
    "from: to: cc: subject: after: before: newer_than:7d older_than: in:FOLDER has:attachment "
    f"is:{'|'.join(_STATES)}, OR, -word and (brackets). Put other words with a colon in quotes"
)
_TOKEN = re.compile(
    r"""(?P<minus>-(?=[^\s-]))?
    (?:(?P<field>[A-Za-z_]+):(?!//)(?=\S)|(?P<spaced>(?i:from|to|cc|subject)):\s+)?
    (?:["“](?P<phrase>[^"”]*)["”]|(?P<word>[()]|[^\s()"“”]+))""",
    re.VERBOSE,
)
_NOT_SEARCHED = re.compile(r"[(){}\[\]%*\\\x00-\x1f\x7f]")  # which IMAP could take for its syntax


@dataclass(frozen=True)
class Words:
    text: str
    header: str = ""  # with none, they may be anywhere

    @property
    def is_address(self) -> bool:
        return self.text.isascii() and bool(re.fullmatch(r"\S+@\S+\.\S+", self.text))

    def holds(self, found: Mail) -> bool:
        where = mail.header(found.start, self.header) if self.header else found.text
        texts = letters.spellings(where)
        return any(wanted in text for wanted in letters.spellings(self.text) for text in texts)


@dataclass(frozen=True)
class Flag:
    name: str

    def holds(self, found: Mail) -> bool:
        return f"\\{self.name}" in found.flags


@dataclass(frozen=True)
class Since:
    moment: datetime

    def holds(self, found: Mail) -> bool:
        return found.at >= self.moment


@dataclass(frozen=True)
class HasFiles:
    def holds(self, found: Mail) -> bool:
        return mail.has_files(found.start)


@dataclass(frozen=True)
class Answers:
    message_id: str
    subject: str

    def holds(self, found: Mail) -> bool:
        own = found.header("subject")
        is_a_reply = mail.bare_subject(own) != own.casefold()
        is_about_it = is_a_reply and mail.bare_subject(own) == mail.bare_subject(self.subject)
        return self.message_id in found.answers or is_about_it


@dataclass(frozen=True)
class Not:
    inner: "Condition"

    def holds(self, found: Mail) -> bool:
        return not self.inner.holds(found)


@dataclass(frozen=True)
class Joined:
    by: Literal["and", "or"]
    parts: tuple["Condition", ...]

    def holds(self, found: Mail) -> bool:
        return (all if self.by == "and" else any)(part.holds(found) for part in self.parts)


Condition = Words | Flag | Since | HasFiles | Answers | Not | Joined


@dataclass(frozen=True)
class Query:
    condition: Condition
    folder: str = ""  # as it was named after `in:`


def parts_of(condition: Condition) -> Iterator[Condition]:
    """Give a condition, and all that it is made of."""
    yield condition
    if isinstance(condition, Not):
        yield from parts_of(condition.inner)
    for part in condition.parts if isinstance(condition, Joined) else ():
        yield from parts_of(part)


def needs_text(condition: Condition) -> bool:
    return any(isinstance(part, Words) and not part.header for part in parts_of(condition))


def needs_files(condition: Condition) -> bool:
    return any(isinstance(part, HasFiles) for part in parts_of(condition))


def wanted_words(condition: Condition) -> list[Words]:
    """List the words that are looked for, and not those that are left out."""
    if isinstance(condition, Joined):
        return [words for part in condition.parts for words in wanted_words(part)]
    return [condition] if isinstance(condition, Words) else []


def parse(written: str, now: datetime, own_address: str = "me") -> Query:
    """Read a query. Its days are those of `now`'s zone. Raises `ToolError`."""
    if len(written) > 500:
        raise ToolError("a query can have 500 characters.")
    parser = _Parser(written, now, own_address)
    condition = parser.conditions()
    if written.strip(" *") and not (condition.parts or parser.folder):
        raise ToolError("the query has no word to search for.")
    return Query(condition, parser.folder)


class _Parser:
    """OR binds its two neighbours, as in Gmail, and all else must hold together."""

    def __init__(self, written: str, now: datetime, own_address: str) -> None:
        self._tokens = list(_TOKEN.finditer(written))
        self._now, self._own_address = now, own_address
        self._depth, self.folder = 0, ""

    def conditions(self, field: str = "") -> Joined:
        parts: list[Condition] = []
        while self._tokens and self._tokens[0][0] != ")":
            if self._takes("AND") or self._takes_folder():
                continue
            choices = [self._condition(field)]
            while self._takes("OR") or self._takes("|"):
                choices.append(self._condition(field))
            if len(choices) > 1 and None in choices:
                raise ToolError("OR needs a word on each side.")
            kept = tuple(filter(None, choices))
            parts += [Joined("or", kept)] if len(kept) > 1 else [*kept]
        if self._takes(")") != bool(self._depth):
            raise ToolError("the query's brackets do not match.")
        return Joined("and", tuple(parts))

    def _takes(self, word: str) -> bool:
        if is_next := bool(self._tokens and self._tokens[0][0] == word):
            self._tokens.pop(0)
        return is_next

    def _takes_folder(self) -> bool:
        token = self._tokens[0]
        is_folder = (token["field"] or "").lower() in ("in", "label", "folder")
        if not is_folder or token["minus"] or self._depth or self.folder:
            return False
        self.folder = token["phrase"] or token["word"] or ""
        self._tokens.pop(0)
        return True

    def _condition(self, field: str) -> Condition | None:
        """Read one condition. None for one that holds only punctuation."""
        is_negated = self._takes("NOT")
        if not self._tokens or self._tokens[0][0] in (")", "OR"):
            raise ToolError("OR and NOT need a word beside them, and `in:` takes neither.")
        token = self._tokens.pop(0)
        field = (token["field"] or token["spaced"] or field).lower()
        found: Condition | None
        if token["word"] == "(":
            self._depth += 1
            inner = self.conditions(field)
            self._depth -= 1
            found = inner if inner.parts else None
        else:
            word = (token["word"] or "").strip(",;?!¿¡")
            found = self._term(field, token["phrase"] or word)
        return Not(found) if found and is_negated != bool(token["minus"]) else found

    def _term(self, field: str, value: str) -> Condition | None:
        match field, value.lower():
            case "is", state if state in _STATES:
                name, is_set = _STATES[state]
                return Flag(name) if is_set else Not(Flag(name))
            case "has", "attachment" | "attachments":
                return HasFiles()
            case "after" | "since" | "newer_than", _:
                return Since(self._moment(field, value))
            case "before" | "older_than", _:
                return Not(Since(self._moment(field, value)))
            case "from" | "to" | "cc", "me":
                return Words(self._own_address, field)
            case "in" | "label" | "folder", _:
                raise ToolError("a query can have one `in:`, with no OR, minus or brackets.")
        if field and field not in _HEADERS:
            raise ToolError(f"{field}:{value} is not understood. A query takes {_UNDERSTOOD}.")
        pieces = [Words(p.strip(), field) for p in _NOT_SEARCHED.split(value) if p.strip()]
        return Joined("and", tuple(pieces)) if len(pieces) > 1 else next(iter(pieces), None)

    def _moment(self, field: str, value: str) -> datetime:
        if field.endswith("_than"):
            if not (span := re.fullmatch(r"(\d{1,3})([hdwmy])", value.lower())):
                raise ToolError(f"write {field}:7d, with h, d, w, m or y.")
            return self._now - timedelta(hours=int(span[1]) * _HOURS[span[2]])
        try:
            moment = datetime.fromisoformat(value.replace("/", "-"))
        except ValueError:
            moment = None
        if moment is None or not 1900 < moment.year < 2200:
            raise ToolError(f"write {field}:2026-01-31.")
        return moment if moment.tzinfo else moment.replace(tzinfo=self._now.tzinfo)
