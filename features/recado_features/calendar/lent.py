"""One of a person's CalDAV calendars, which they have made their household's."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import datetime

from recado_features.calendar.calendar_servers import ConnectedCalendars
from recado_features.calendar.calendars import Calendar, CalendarSession, CalendarUser, Stored
from recado_tools.tool import ToolError


@dataclass(frozen=True)
class LentCalendar:
    """A source that reaches that one calendar, and nothing else of its lender's."""

    lender: ConnectedCalendars
    household: str
    url: str
    name: str

    @property
    def id(self) -> str:
        return f"lent:{self.household}"

    @contextlib.asynccontextmanager
    async def session(self) -> AsyncIterator["_Confined"]:
        async with self.lender.session() as server:
            yield _Confined(server, self)


@dataclass(frozen=True)
class _Confined:
    server: CalendarSession
    lent: LentCalendar

    async def user(self) -> CalendarUser:
        return CalendarUser()  # no one else writes to guests in the lender's name

    async def calendars(self) -> list[Calendar]:
        found = [one for one in await self.server.calendars() if one.url == self.lent.url]
        if not found:
            raise ToolError.of("calendar_lent_gone")
        return [replace(found[0], is_own=False, is_default=False, is_households=True)]

    async def between(self, calendar: Calendar, start: datetime, end: datetime) -> list[Stored]:
        return await self.server.between(calendar, start, end)

    async def get(self, url: str) -> Stored | None:
        return await self.server.get(self._within(url))

    async def write(self, url: str, content: bytes | None, was: Stored | None) -> None:
        await self.server.write(self._within(url), content, was)

    def _within(self, url: str) -> str:
        if not url.startswith(self.lent.url.rstrip("/") + "/"):
            raise ToolError.of("calendar_lent_gone")
        return url
