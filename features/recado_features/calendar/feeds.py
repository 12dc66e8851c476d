"""iCalendar feeds: a whole calendar at one address, which can only be read."""

import re

import httpx

from recado_core.process.recent import Recent
from recado_core.process.resources import Resources
from recado_core.text.decoding import decode
from recado_features.accounts.access import NotWorking
from recado_features.accounts.dav import Dav
from recado_features.calendar.calendars import Stored

# Some Microsoft 365 tenants answer only a browser.
_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36 Recado"
_VALIDATORS = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}


class _Downloaded(Recent):
    """Each feed's last answer: its headers, and its content."""

    seconds = 3600


async def download(resources: Resources, dav: Dav, owner: str) -> Stored:
    """Fetch the feed at `dav.url`, unless its server says that it has not changed."""
    downloaded, key = resources.get(_Downloaded), (owner, dav.url)
    seen, content = downloaded.get(key, (httpx.Headers(), b""))
    unless = {asked: seen[given] for asked, given in _VALIDATORS.items() if given in seen}
    answer = await dav.ask("GET", dav.url, headers={"User-Agent": _AGENT, **unless})
    if not (content and answer.status_code == 304):
        seen, content = answer.headers, _in_utf8(answer)
        if not answer.is_success or b"BEGIN:VCALENDAR" not in content[:1000].upper():
            raise NotWorking("no_calendar")
        if b"END:VCALENDAR" not in content[-1000:].upper():
            raise NotWorking("garbled")
    downloaded[key] = (seen, content)
    return Stored("", "", content)


def _in_utf8(answer: httpx.Response) -> bytes:
    """Recode a feed. Servers say Latin-1 of UTF-8 too, so the label counts only for other bytes."""
    content = re.sub(rb"\r?\n[ \t]", b"", answer.content)  # a fold may split a letter
    try:
        return content.decode("utf-8-sig").encode()
    except UnicodeDecodeError:
        return decode(content, answer.charset_encoding).encode()


def name_of(feed: Stored) -> str:
    named = re.search(rb"(?m)^(?:X-WR-CAL)?NAME(?:;[^:]*)?:(.+)", feed.content[:5000])
    return named[1].decode(errors="ignore").replace("\\", "").strip() if named else ""
