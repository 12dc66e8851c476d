"""Reading vCards. `read` runs in a parser's process."""

import re
from datetime import date
from typing import Any, TypedDict

from recado_core.text.decoding import decode

PROPERTIES = ("VERSION", "FN", "N", "NICKNAME", "ORG", "EMAIL", "TEL", "ADR", "BDAY")
_CARD = re.compile(r"(?ims)^BEGIN:VCARD.*?(?=^BEGIN:VCARD|\Z)")
# With no photo, a card is a hundredth of the size.
_WANTED = re.compile(rf"(?im)^(?:[\w-]+\.)?((?:{'|'.join(PROPERTIES)})[;:].*)")
_BIRTHDAY = re.compile(r"(\d{4}|-)-?(\d\d)-?(\d\d)(T.*)?")
_NO_YEAR = 1604  # which Apple writes for a birthday that has none
_KINDS = ("cell", "home", "work", "fax")


class Card(TypedDict):
    name: str
    also: list[str]  # nicknames, and where they work
    emails: dict[str, str]  # each with its kind, such as `work`
    phones: dict[str, str]
    places: list[str]
    birthday: str  # as 1984-03-09, or 03-09


class Book(TypedDict):
    cards: list[Card]
    unreadable: int


def of_an_address(name: str, address: str) -> Card:
    return Card(name=name, also=[], emails={address: ""}, phones={}, places=[], birthday="")


def read(content: bytes) -> Book:
    """Read any number of cards. One that is damaged is counted, and spoils no other."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = decode(content)
    texts = _CARD.findall(_unfolded(text))
    book = Book(cards=[], unreadable=0 if texts or not text.strip() else 1)
    for one in texts:
        try:
            book["cards"].append(_card(one))
        except Exception:  # noqa: BLE001 - counted, and the reader is told
            book["unreadable"] += 1
    return book


def _unfolded(text: str) -> str:
    """Join each property's lines. Android's continue after a `=`."""
    text = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", text))
    quoted = r"(?im)^[^:\n]*QUOTED-PRINTABLE.*(?:(?<==)\n.*)*"
    return re.sub(quoted, lambda found: found[0].replace("=\n", ""), text)


def _card(text: str) -> Card:
    import vobject

    if "END:VCARD" not in text.upper():
        raise ValueError("it is cut short")
    parsed = vobject.readOne("\n".join(["BEGIN:VCARD", *_WANTED.findall(text), "END:VCARD"]))

    def values(name: str) -> list[str]:
        return [words for line in parsed.contents.get(name, []) if (words := _words(line.value))]

    def with_kinds(name: str) -> dict[str, str]:
        lines = (line for line in parsed.contents.get(name, []) if _words(line.value))
        return {re.sub("^(tel|mailto):", "", _words(line.value)): _kind(line) for line in lines}

    emails, phones = with_kinds("email"), with_kinds("tel")
    names = [*values("fn"), *values("n"), *values("org"), *emails, *phones]
    return Card(
        name=names[0],
        also=[other for other in (*values("nickname"), *values("org")) if other != names[0]],
        emails={address.lower(): kind for address, kind in emails.items()},
        phones=phones,
        places=values("adr"),
        birthday=next(filter(None, map(_birthday, values("bday"))), ""),
    )


def _words(value: Any) -> str:
    whole = " ".join(value) if isinstance(value, list) else str(value)
    return " ".join(whole.split()).strip(" ,")[:200]


def _kind(line: Any) -> str:
    named = {kind.lower() for kind in (*line.params.get("TYPE", []), *line.singletonparams)}
    return " ".join(kind for kind in _KINDS if any(kind in given for given in named))


def _birthday(written: str) -> str:
    if not (parts := _BIRTHDAY.fullmatch(written)):
        return ""
    year = int(parts[1]) if parts[1].isdigit() and int(parts[1]) else _NO_YEAR
    try:
        day = date(year, int(parts[2]), int(parts[3]))
    except ValueError:  # the rest of the card is still of use
        return ""
    return day.isoformat().removeprefix(f"{_NO_YEAR}-")
