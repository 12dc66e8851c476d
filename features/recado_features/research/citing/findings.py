"""A claim, and the words on a page that it rests on. Only one that passed its check is stored."""

import asyncio
import hashlib
import re
import time
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote as escaped
from urllib.parse import urlsplit

from pydantic import Field

from recado_core.identity.ids import AudienceId
from recado_core.settings import Settings
from recado_core.storage import atomic
from recado_core.storage.records import Record, Text
from recado_core.text.urls import loose
from recado_features.research.data import FINDINGS
from recado_workers.turns.journal import Turn

MARK = re.compile(r"\[(?:#[0-9a-f]{6}[,; ]{0,2}){1,10}\]")
FOUND = "found"
_WORDS_AT_AN_END = 4  # of a long quote, in its link


class Finding(Record):
    url: Text
    asked_as: Text  # the address before any redirect
    title: Text
    date: str
    quote: Text
    claim: Text
    page: int = 0  # in a PDF
    snippet: bool = False  # the words are a search engine's excerpt, and the page was not read
    read_at: float = Field(default_factory=time.time)

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.url}\n{self.quote}\n{self.claim}".encode()).hexdigest()[:6]

    @property
    def site(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    @property
    def line(self) -> str:
        """Word the finding for a model."""
        about = (self.url, self.date and f"dated {self.date}", "a search snippet" * self.snippet)
        return f"[#{self.id}] {self.claim} ({', '.join(filter(None, about))})"

    @property
    def link(self) -> str:
        """Give a link that scrolls to the quote."""
        address = escaped(self.url.partition("#")[0], safe="%/:?=&@+,;~!$*'")
        if self.page or self.snippet:
            return address + f"#page={self.page}" * bool(self.page)
        words = self.quote.split()
        long = len(words) > 2 * _WORDS_AT_AN_END
        ends = [words[:_WORDS_AT_AN_END], words[-_WORDS_AT_AN_END:]] if long else [words]
        parts = (escaped(" ".join(end), safe="").replace("-", "%2D") for end in ends)
        return f"{address}#:~:text={','.join(parts)}"

    def is_at(self, url: str) -> bool:
        return loose(url) in (loose(self.url), loose(self.asked_as))


def ids_in(text: str) -> list[str]:
    return [one for mark in MARK.findall(text) for one in re.findall(r"\w{6}", mark)]


def made_in(turn: Turn) -> list[str]:
    """List the ids of a turn's findings, from the journal, which is what survives a crash."""
    cited = (slot for slot, call in turn.every_call().items() if call.name == "cite")
    results = (turn.finished[slot] for slot in cited if slot in turn.finished)
    return [one for result in results if not result.went_wrong for one in ids_in(result.content)]


def read_in(turn: Turn) -> list[str]:
    """The addresses that it opened."""
    read = []
    for slot, call in turn.every_call().items():
        opened = turn.finished[slot].provenance.urls_retrieved if slot in turn.finished else ()
        given = (call.parsed() or {}).get("urls") or (call.parsed() or {}).get("url") or []
        asked = map(str, given if isinstance(given, list) else [given])
        read += [url for url in asked if loose(url) in opened]
    return read


def _file(settings: Settings, audience: AudienceId, finding: str) -> Path:
    return FINDINGS.folder(settings, audience) / f"{finding}.json"


async def save(settings: Settings, audience: AudienceId, finding: Finding) -> None:
    file = _file(settings, audience, finding.id)
    await asyncio.to_thread(atomic.write, file, finding.dump().encode())


async def load(settings: Settings, audience: AudienceId, ids: Iterable[str]) -> list[Finding]:
    """Load the findings that exist, once each and in order."""

    def read() -> list[Finding]:
        files = (_file(settings, audience, one) for one in dict.fromkeys(ids))
        return [Finding.load(file.read_text("utf-8")) for file in files if file.exists()]

    return await asyncio.to_thread(read)
