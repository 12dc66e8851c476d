"""The calendars of a connection: those of a CalDAV server (RFC 4791), or one feed."""

import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import httpx

from recado_core.process.recent import Recent
from recado_features.accounts import dav
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.addresses import calendar_url
from recado_features.accounts.dav import Dav, Resource
from recado_features.calendar import feeds
from recado_features.calendar.calendars import Calendar, CalendarUser, ChangedMeanwhile, Stored
from recado_tools.tool import ToolError
from recado_tools.web.client import proxied_client

_ABOUT = (
    "d:resourcetype d:displayname d:current-user-principal d:current-user-privilege-set "
    "c:calendar-home-set c:calendar-user-address-set c:supported-calendar-component-set "
    "d:owner c:schedule-inbox-URL c:schedule-default-calendar-URL s:source"
)
_WRITING = {"{DAV:}all", "{DAV:}write", "{DAV:}bind"}


@dataclass(frozen=True)
class _Home:
    url: httpx.URL  # of the calendars' folder, of one calendar, or of a feed
    is_feed: bool = False
    user: CalendarUser = field(default_factory=CalendarUser)
    principal: str = ""  # the path that stands for the person
    default: str = ""  # the path of the calendar that takes their new events


class _Homes(Recent):
    """What was found out about a server lately, by a connection's secrets."""

    seconds = 3600


@dataclass(frozen=True)
class ConnectedCalendars:
    """A connection, as a source of calendars."""

    access: Access

    @property
    def id(self) -> str:
        return self.access.connection.id

    @property
    def name(self) -> str:
        return self.access.name

    @contextlib.asynccontextmanager
    async def session(self) -> AsyncIterator["CalendarServer"]:
        """Open a session. It raises `NotWorking` where the fault is the connection's."""
        access = self.access
        async with access.watched(), dav.opened(access, access.secrets.url) as server:
            yield CalendarServer(access, server)


class CalendarServer:
    def __init__(self, access: Access, server: Dav) -> None:
        self._access, self._dav = access, server
        self._homes = access.resources.get(_Homes)
        self._key = (access.connection.account, access.connection.id, access.secrets)

    async def user(self) -> CalendarUser:
        known, login = (await self._home()).user, self._access.connection.user
        # Google's secret address holds its owner's.
        in_url = re.findall(r"[^/]+@[^/]+", self._dav.url.path)
        aliases = {name.lower() for name in (login, *in_url) if name}
        address = known.address or (login if "@" in login else "")
        return replace(known, address=address, aliases=known.aliases | aliases)

    async def _home(self) -> _Home:
        if (home := self._homes.get(self._key)) is None:
            self._homes[self._key] = home = await self._find_home()
        assert isinstance(home, _Home)
        return home

    async def _find_home(self) -> _Home:
        if self._dav.signs_in and not self._dav.url.path.endswith(".ics"):
            async for entry in self._dav.entry_points("caldav", _ABOUT):
                home = _Home(entry.url)
                if principal := entry.link("d:current-user-principal"):
                    home = await self._home_of(principal) or home
                if entry.is_a("c:calendar"):  # they named just that one
                    return replace(home, url=entry.url)
                if principal:
                    return home
        return _Home(self._dav.url, is_feed=True)

    async def _home_of(self, url: httpx.URL) -> _Home | None:
        for principal in await self._dav.properties(url, _ABOUT):
            if folder := principal.link("c:calendar-home-set"):
                hrefs = principal.all("c:calendar-user-address-set/d:href")
                hrefs.sort(key=lambda href: not href.get("preferred"))
                names = [(href.text or "").strip().lower() for href in hrefs]
                mails = [name[7:] for name in names if name.startswith("mailto:")]
                abilities = (await self._dav.ask("OPTIONS", folder)).headers.get("dav", "")
                user = CalendarUser(
                    address=next(iter(mails), ""),
                    aliases=frozenset([*names, *mails, principal.url.path.lower()]),
                    server_invites="calendar-auto-schedule" in abilities,
                )
                default = await self._default_of(principal)
                return _Home(folder, user=user, principal=principal.path, default=default)
        return None

    async def _default_of(self, principal: Resource) -> str:
        """Find the person's default calendar.

        It is a property of their scheduling inbox, and on some servers of the principal.
        """
        holders = [principal]
        if inbox := principal.link("c:schedule-inbox-URL"):
            holders += await self._dav.properties(inbox, _ABOUT)
        links = (holder.link("c:schedule-default-calendar-URL") for holder in holders)
        return next((dav.path_of(link) for link in links if link), "")

    async def calendars(self) -> list[Calendar]:
        if (home := await self._home()).is_feed:
            return [Calendar(str(home.url), self._access.name, is_feed=True)]
        listed = await self._dav.properties(home.url, _ABOUT)
        if not any(entry.is_a("c:calendar") for entry in listed):
            listed = await self._dav.properties(home.url, _ABOUT, depth=1)
        if not (calendars := [found for entry in listed if (found := _calendar(entry, home))]):
            self._homes.pop(self._key, None)
            raise NotWorking("no_calendar")
        return calendars

    async def between(self, calendar: Calendar, start: datetime, end: datetime) -> list[Stored]:
        if calendar.is_feed:
            return [await self._feed(calendar)]
        first, last = (f"{one.astimezone(UTC):%Y%m%dT%H%M%SZ}" for one in (start, end))
        query = (
            f"<c:calendar-query {dav.XMLNS}><d:prop><d:getetag/><c:calendar-data/></d:prop>"
            '<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">'
            f'<c:time-range start="{first}" end="{last}"/>'
            "</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"
        )
        # One that comes with no data is kept, and is then counted as damaged.
        return [
            Stored(str(entry.url), entry.text("d:getetag"), entry.text("c:calendar-data").encode())
            for entry in await self._dav.report(calendar.url, query)
        ]

    async def _feed(self, calendar: Calendar) -> Stored:
        resources, owner = self._access.resources, self._access.connection.account
        if (await self._home()).is_feed:
            return await feeds.download(resources, self._dav, owner)
        # A subscription is someone else's server. It gets no password, and passes the filter.
        try:
            async with await proxied_client(resources) as client:
                elsewhere = Dav(client, calendar_url(calendar.url), None)
                return await feeds.download(resources, elsewhere, owner)
        except (ValueError, httpx.InvalidURL):
            raise ToolError.of("connection_no_calendar") from None
        except NotWorking as error:  # which is not this connection's fault
            raise ToolError(*error.args) from None

    async def get(self, url: str) -> Stored | None:
        if (answer := await self._dav.ask("GET", url)).status_code in (404, 410):
            return None
        if not answer.is_success:
            raise dav.refusal(answer)
        return Stored(url, answer.headers.get("etag", ""), answer.content)

    async def write(self, url: str, content: bytes | None, was: Stored | None) -> None:
        condition = {"If-Match": was.etag or "*"} if was else {"If-None-Match": "*"}
        answer = await self._dav.ask("PUT" if content else "DELETE", url, content or b"", condition)
        if answer.status_code == 412:
            raise ChangedMeanwhile
        if not answer.is_success:
            raise dav.refusal(answer)


def _calendar(entry: Resource, home: _Home) -> Calendar | None:
    """Describe a member of the calendars' folder, if it holds events."""
    name = entry.text("d:displayname") or entry.path.rpartition("/")[2]
    if entry.is_a("s:subscribed"):
        return Calendar(entry.text("s:source/d:href"), name, is_feed=True, is_own=False)
    kinds = [component.get("name") for component in entry.all("c:comp")]
    if not entry.is_a("c:calendar") or (kinds and "VEVENT" not in kinds):
        return None
    rights = {right.tag for right in entry.all("d:privilege/*")}
    owner = entry.link("d:owner")
    is_anothers = bool(owner and home.principal and dav.path_of(owner) != home.principal)
    return Calendar(
        str(entry.url),
        name,
        writable=not rights or bool(rights & _WRITING),
        is_own=not (entry.is_a("s:shared") or is_anothers),
        is_default=entry.path == home.default,
    )
