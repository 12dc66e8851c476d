"""The calendars that Recado keeps itself, for a household or for one person. They need no account."""

import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime

from recado_core.identity.ids import AccountId, AudienceId, is_household
from recado_core.storage.collection import Items
from recado_core.storage.store import Conflict, Store
from recado_features.calendar.calendars import Calendar, CalendarUser, ChangedMeanwhile, Stored
from recado_features.calendar.data import EVENTS, KeptEvent
from recado_tools.tool import ToolError

_EVENT = re.compile(r"(?ms)^BEGIN:VEVENT.*?^END:VEVENT")


@dataclass(frozen=True)
class KeptCalendar:
    """A source with one calendar, and its session. A write is committed at once, as on a server."""

    store: Store
    audience: AudienceId
    name: str
    writer: AccountId
    writes_own_words: bool  # no third party's text is in the writer's view

    @property
    def id(self) -> str:
        return f"kept:{self.audience}"

    @contextlib.asynccontextmanager
    async def session(self) -> AsyncIterator["KeptCalendar"]:
        yield self

    async def user(self) -> CalendarUser:
        return CalendarUser()

    async def calendars(self) -> list[Calendar]:
        shared = is_household(self.audience)
        return [
            Calendar(self.id, self.name, writable=True, is_own=not shared, is_households=shared)
        ]

    async def is_empty(self) -> bool:
        return not await self.store.redis.exists(EVENTS.key(self.audience))

    async def between(self, calendar: Calendar, start: datetime, end: datetime) -> list[Stored]:
        first, last = f"{start:%Y%m%d}", f"{end:%Y%m%d}"
        return [
            self._stored(event)
            for event in await EVENTS.of(self.store, self.audience)
            if event.first_day <= last and (event.last_day or last) >= first
        ]

    async def get(self, url: str) -> Stored | None:
        event = await self._items().get(_id_in(url))
        return self._stored(event) if event else None

    async def write(self, url: str, content: bytes | None, was: Stored | None) -> None:
        items = self._items()
        present = await items.get(_id_in(url))
        if (present.revision if present else None) != (was.etag if was else None):
            raise ChangedMeanwhile
        if content:
            await self._put(items, _id_in(url), content.decode(), present)
        elif present:
            items.remove(present)
        try:
            await items.batch.commit()
        except Conflict:
            raise ChangedMeanwhile from None

    async def _put(
        self, items: Items[KeptEvent], event_id: str, content: str, present: KeptEvent | None
    ) -> None:
        if not present and await self.store.redis.hlen(EVENTS.key(self.audience)) >= EVENTS.most:
            raise ToolError(f"this calendar holds {EVENTS.most} events at most. Remove some first.")
        events = "\n".join(_EVENT.findall(re.sub(r"\r?\n[ \t]", "", content)))
        days = re.findall(r"(?m)^DT(?:START|END)[^:]*:(\d{8})", events)
        event = KeptEvent(
            id=event_id,
            account=present.account if present else self.writer,
            revision=present.revision if present else "",
            content=content,
            first_day=min(days),
            last_day=None if re.search(r"(?m)^R(RULE|DATE)", events) else max(days),
            untrusted=not self.writes_own_words or bool(present and present.untrusted),
        )
        items.put(event)

    def _items(self) -> Items[KeptEvent]:
        return Items(EVENTS, self.store.batch(), self.audience, self.writer)

    def _stored(self, event: KeptEvent) -> Stored:
        url, content = f"{self.id}/{event.id}.ics", event.content.encode()
        return Stored(url, event.revision, content, is_trusted=not event.untrusted)


def _id_in(url: str) -> str:
    return url.rpartition("/")[2].removesuffix(".ics")
