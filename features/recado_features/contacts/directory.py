"""All of a person's cards, as one list: their servers', and those in the `.vcf` files they keep.

Nothing is stored. A file that is deleted or forgotten takes its contacts with it.
"""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.process.recent import Recent
from recado_core.process.resources import Resources
from recado_core.storage.collection import Scope
from recado_core.text import letters
from recado_core.text.catalogue import plain
from recado_features.accounts.access import Access, Failures, from_each
from recado_features.contacts import carddav, cards
from recado_features.contacts.carddav import CardServer
from recado_features.contacts.cards import Book, Card
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError
from recado_tools.workspace import moving, textfiles
from recado_tools.workspace.paths import shared_workspaces

_LARGEST = 50 * 2**20


class _Parsed(Recent):
    """The cards of a file, by a hash of its content."""


@dataclass(frozen=True)
class CardFile:
    resources: Resources
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    async def books(self) -> list[Book]:
        content = await asyncio.to_thread(textfiles.read_bytes, self.path, _LARGEST)
        parsed, key = self.resources.get(_Parsed), hashlib.sha256(content).digest()
        if key not in parsed:
            parsed[key] = await parse(self.resources, cards.read, content)
        return [parsed[key]]


@dataclass(frozen=True)
class Directory:
    cards: list[Card]
    failed: Failures
    unreadable: int


async def of(scope: Scope, accesses: Sequence[Access]) -> Directory:
    audiences = (scope.origin.audience, *shared_workspaces(scope.origin, scope.asker).values())
    workspaces = [scope.resources.settings.workspace(audience) for audience in audiences]
    files = [CardFile(scope.resources, p) for p in await asyncio.to_thread(_card_files, workspaces)]
    sources: list[CardServer | CardFile] = [*carddav.servers_of(accesses), *files]
    books, failed = await from_each(sources, _books_of)
    merged = _merged([card for book in books for card in book["cards"]])
    return Directory(merged, failed, sum(book["unreadable"] for book in books))


def _card_files(workspaces: list[Path]) -> list[Path]:
    paths = (folder / name for folder in workspaces for name in moving.listing(folder))
    return [p for p in paths if p.suffix.lower() in (".vcf", ".vcard") and not p.is_symlink()]


async def _books_of(source: CardServer | CardFile) -> list[Book]:
    try:
        return await source.books()
    except Unreadable as error:
        raise ToolError(*error.args) from None


def _digits(number: str) -> str:
    """Give the end of a phone number, which is the same with or without its country's code."""
    return re.sub(r"\D", "", number)[-8:]


def _details(card: Card) -> set[str]:
    return {*card["emails"], *map(_digits, card["phones"]), card["birthday"][-5:]} - {""}


def _merged(found: list[Card]) -> list[Card]:
    """Make one card of those with the same name and a detail in common. Namesakes stay apart."""
    by_name: dict[str, list[Card]] = {}
    for card in found:
        namesakes = by_name.setdefault(plain(card["name"]), [])
        if same := next((other for other in namesakes if _details(other) & _details(card)), None):
            namesakes.remove(same)
            phones = {
                _digits(n): (n, kind) for c in (card, same) for n, kind in c["phones"].items()
            }
            card = Card(
                name=same["name"],
                also=list(dict.fromkeys([*same["also"], *card["also"]])),
                emails=card["emails"] | same["emails"],
                phones=dict(phones.values()),
                places=list(dict.fromkeys([*same["places"], *card["places"]])),
                birthday=max(same["birthday"], card["birthday"], key=len),
            )
        namesakes.append(card)
    return [card for namesakes in by_name.values() for card in namesakes]


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


def matches(card: Card, wanted: str) -> bool:
    """Say whether each wanted word begins a word of the card's, or the wanted number is theirs."""
    if re.fullmatch(r"[\d\s()+.-]{6,}", wanted):
        return any(_digits(wanted) in _digits(number) for number in card["phones"])
    # Everyone at gmail.com is not called Gmail.
    addresses = (one if "@" in wanted else one.partition("@")[0] for one in card["emails"])
    own = [word for text in (card["name"], *card["also"], *addresses) for word in _typed_as(text)]
    return any(
        all(any(word.startswith(start) for word in own) for start in words_of(spelt))
        for spelt in letters.spellings(wanted)
    )


def _typed_as(name: str) -> set[str]:
    """Give the words by which a name may be typed, such as oneill for O'Neill."""
    spellings = letters.spellings(name) | letters.spellings(re.sub("['’]", "", name))
    return {word for spelt in spellings for word in words_of(spelt)}
