"""CalDAV (RFC 4791) and iCalendar feeds, over our own HTTP client and its address filter."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import httpx

from recado_core.process.recent import Recent
from recado_features.accounts import markup
from recado_features.accounts.access import Access, NotWorking
from recado_tools.tool import ToolError
from recado_tools.web import addresses
from recado_tools.web.client import proxied_client, service_client
from recado_tools.web.proxy import REFUSAL_HEADER

_SPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
_DAV, _CAL = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
_APPLE = "{http://calendarserver.org/ns/}"
_ABOUT = (
    "d:resourcetype d:displayname d:current-user-principal d:current-user-privilege-set "
    "c:calendar-home-set c:calendar-user-address-set c:supported-calendar-component-set "
    "d:owner c:schedule-inbox-URL c:schedule-default-calendar-URL"
)
_SECONDS, _LARGEST = 30, 30 * 2**20


class ChangedMeanwhile(ToolError):
    def __init__(self) -> None:
        super().__init__("it was changed elsewhere meanwhile, so it was left alone. List it again.")


@dataclass(frozen=True)
class Calendar:
    url: str
    name: str
    writable: bool = False
    is_feed: bool = False
    is_own: bool = True  # and not one that someone shares with them
    is_default: bool = False


@dataclass(frozen=True)
class Stored:
    """A calendar object: one event, or a series with its exceptions. A feed is one as a whole."""

    url: str
    etag: str
    content: bytes


@dataclass(frozen=True)
class Home:
    url: str  # of the calendars' folder, of one calendar, or of a feed
    is_feed: bool = False
    address: str = ""  # the person's, as the server knows them
    invites: bool = False  # the server itself writes to attendees (RFC 6638)
    principal: str = ""  # the path that stands for the person
    default: str = ""  # the path of the calendar that takes their new events


class _Known(Recent):
    """What was found out about a server lately, by a connection's secrets."""

    seconds = 3600


@contextlib.asynccontextmanager
async def session(access: Access) -> AsyncIterator["CalendarServer"]:
    """Open a session with a calendar server.

    Raises `ToolError`, which is `NotWorking` if the fault is the connection's.
    """
    one, resources = access.connection, access.resources
    async with access.watched():
        client = service_client(_SECONDS) if one.by_operator else await proxied_client(resources)
        async with client:
            yield CalendarServer(access, client)


class CalendarServer:
    def __init__(self, access: Access, client: httpx.AsyncClient) -> None:
        self._access = access
        self._client = client
        self._secrets = access.secrets
        self._known = access.resources.get(_Known)
        self._key = (access.connection.account, access.connection.id, self._secrets)

    async def home(self) -> Home:
        if (found := self._known.get(self._key)) is None:
            self._known[self._key] = found = await self._find_home()
        assert isinstance(found, Home)
        return found

    async def _find_home(self) -> Home:
        given = httpx.URL(self._secrets.url)
        if not (self._access.connection.user or given.username) or given.path.endswith(".ics"):
            return Home(str(given), is_feed=True)
        for start in (given, given.join("/.well-known/caldav")):
            for url, about in (await self._about(start, 0))[0]:
                home = Home(str(url))
                if principal := _link(url, about, f"{_DAV}current-user-principal"):
                    home = await self._home_of(principal) or home
                if _is_calendar(about):  # they named just that one
                    return replace(home, url=str(url))
                if principal:
                    return home
        return Home(str(given), is_feed=True)

    async def _home_of(self, principal: httpx.URL) -> Home | None:
        found, abilities = await self._about(principal, 0)
        for url, about in found:
            if folder := _link(url, about, f"{_CAL}calendar-home-set"):
                own = about.iterfind(f".//{_CAL}calendar-user-address-set/{_DAV}href")
                mails = (h.text[7:] for h in own if (h.text or "").lower().startswith("mailto:"))
                abilities += (await self._ask("OPTIONS", folder)).headers.get("dav", "")
                invites = "calendar-auto-schedule" in abilities
                return Home(
                    str(folder),
                    address=next(mails, ""),
                    invites=invites,
                    principal=_path(url),
                    default=await self._default_of(url, about),
                )
        return None

    async def _default_of(self, principal: httpx.URL, about: Any) -> str:
        """Find the person's default calendar.

        It is a property of their scheduling inbox, and on some servers of the principal.
        """
        holders = [(principal, about)]
        if inbox := _link(principal, about, f"{_CAL}schedule-inbox-URL"):
            holders += (await self._about(inbox, 0))[0]
        links = (_link(*holder, f"{_CAL}schedule-default-calendar-URL") for holder in holders)
        return next((_path(link) for link in links if link), "")

    async def calendars(self) -> list[Calendar]:
        if (home := await self.home()).is_feed:
            return [Calendar(home.url, self._access.connection.name, is_feed=True)]
        found = []
        listed, _ = await self._about(httpx.URL(home.url), 0)
        if not any(_is_calendar(about) for _, about in listed):
            listed, _ = await self._about(httpx.URL(home.url), 1)
        for url, about in listed:
            kinds = [one.get("name") for one in about.iter(f"{_CAL}comp")]
            if _is_calendar(about) and (not kinds or "VEVENT" in kinds):
                rights = {one.tag for one in about.iterfind(f".//{_DAV}privilege/*")}
                writable = not rights or bool(
                    rights & {f"{_DAV}{r}" for r in ("all", "write", "bind")}
                )
                name = about.findtext(f".//{_DAV}displayname") or url.path.strip("/").split("/")[-1]
                owner = _link(url, about, f"{_DAV}owner")
                is_shared = about.find(f".//{_DAV}resourcetype/{_APPLE}shared") is not None
                is_anothers = bool(owner and home.principal and _path(owner) != home.principal)
                found.append(
                    Calendar(
                        str(url),
                        name,
                        writable,
                        is_own=not (is_shared or is_anothers),
                        is_default=_path(url) == home.default,
                    )
                )
        if not found:
            self._known.pop(self._key, None)
            raise NotWorking("no_calendar")
        return found

    async def between(self, calendar: Calendar, start: datetime, end: datetime) -> list[Stored]:
        """Fetch all that has an occurrence then, and perhaps more."""
        if calendar.is_feed:
            return [await self._feed(calendar.url)]
        first, last = (f"{one.astimezone(UTC):%Y%m%dT%H%M%SZ}" for one in (start, end))
        query = (
            f"<c:calendar-query {_SPACES}><d:prop><d:getetag/><c:calendar-data/></d:prop><c:filter>"
            '<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">'
            f'<c:time-range start="{first}" end="{last}"/>'
            "</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"
        )
        answer = await self._ask("REPORT", calendar.url, query.encode(), Depth="1")
        if answer.status_code != 207:
            raise _refusal(answer)
        return [
            Stored(str(url), about.findtext(f".//{_DAV}getetag", ""), content.encode())
            for url, about in await asyncio.to_thread(_entries, answer)
            if (content := about.findtext(f".//{_CAL}calendar-data"))
        ]

    async def _feed(self, url: str) -> Stored:
        before: httpx.Response | None = self._known.get(key := (*self._key, "feed"))
        asked = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
        seen = before.headers if before else httpx.Headers()
        answer = await self._ask(
            "GET", url, b"", **{h: seen[v] for h, v in asked.items() if v in seen}
        )
        answer = before if before and answer.status_code == 304 else answer
        if not answer.is_success or b"BEGIN:VCALENDAR" not in answer.content[:1000].upper():
            raise NotWorking("no_calendar")
        self._known[key] = answer
        return Stored("", "", answer.content)

    async def get(self, url: str) -> Stored | None:
        if (answer := await self._ask("GET", url)).status_code in (404, 410):
            return None
        if not answer.is_success:
            raise _refusal(answer)
        return Stored(url, answer.headers.get("etag", ""), answer.content)

    async def write(self, url: str, content: bytes | None, was: Stored | None) -> None:
        """Write an event, but only if it is still as it `was`. With no content, it is deleted."""
        condition = {"If-Match": was.etag or "*"} if was else {"If-None-Match": "*"}
        answer = await self._ask("PUT" if content else "DELETE", url, content or b"", **condition)
        if answer.status_code == 412:
            raise ChangedMeanwhile
        if not answer.is_success:
            raise _refusal(answer)

    async def _about(self, url: httpx.URL, depth: int) -> tuple[list[tuple[httpx.URL, Any]], str]:
        """Fetch each resource with its properties, and what the server says that it can do."""
        wanted = "".join(f"<{name}/>" for name in _ABOUT.split())
        query = f"<d:propfind {_SPACES}><d:prop>{wanted}</d:prop></d:propfind>"
        answer = await self._ask("PROPFIND", url, query.encode(), Depth=str(depth))
        return _entries(answer) if answer.status_code == 207 else [], answer.headers.get("dav", "")

    async def _ask(
        self, method: str, url: httpx.URL | str, body: bytes = b"", /, **headers: str
    ) -> httpx.Response:
        if body:
            kind = "text/calendar" if method == "PUT" else "application/xml"
            headers["Content-Type"] = f"{kind}; charset=utf-8"
        try:
            async with asyncio.timeout(_SECONDS):
                for _ in range(5):  # httpx would turn a redirected PROPFIND into a GET
                    answer = await self._once(method, httpx.URL(url), body, headers)
                    if not answer.has_redirect_location:
                        break
                    url = answer.url.join(answer.headers["location"])
        except httpx.ProxyError as error:
            raise NotWorking("private" if str(error).startswith("403") else "unreachable") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            bad = "CERTIFICATE_VERIFY_FAILED" in str(error)
            raise NotWorking("certificate" if bad else "unreachable") from None
        if answer.status_code == 403 and REFUSAL_HEADER in answer.headers:
            raise NotWorking("private")
        if answer.status_code == 401:
            raise NotWorking("refused")
        if answer.status_code == 429 or (answer.is_server_error and answer.status_code != 501):
            raise NotWorking("unreachable")
        return answer

    async def _once(
        self, method: str, url: httpx.URL, body: bytes, headers: dict[str, str]
    ) -> httpx.Response:
        given = httpx.URL(self._secrets.url)
        user = self._access.connection.user or given.username
        auth = (user, self._secrets.password or given.password) if user else None
        if auth and url.scheme != "https" and not await self._may_go_in_the_clear(url):
            raise NotWorking("no_tls")
        headers = headers | {"Accept-Encoding": "identity"}  # so that its size is its size
        request = self._client.build_request(method, url, content=body, headers=headers)
        answer, content = await self._client.send(request, auth=auth, stream=True), bytearray()
        async with contextlib.aclosing(answer):
            async for chunk in answer.aiter_bytes():
                content += chunk
                if len(content) > _LARGEST:
                    raise NotWorking("too_large")
        answer.headers.pop("content-encoding", None)
        return httpx.Response(
            answer.status_code, headers=answer.headers, content=bytes(content), request=request
        )

    async def _may_go_in_the_clear(self, url: httpx.URL) -> bool:
        """A password may, within the house, if that is how the address was given."""
        found = await addresses.resolve(url.host, url.port or 80)
        return self._secrets.url.lower().startswith("http:") and not any(
            map(addresses.is_public, found)
        )


def _entries(answer: httpx.Response) -> list[tuple[httpx.URL, Any]]:
    return [
        (answer.url.join(one.findtext(f"{_DAV}href", "").strip()), one)
        for one in markup.find_all(answer.content, f"{_DAV}response")
    ]


def _link(url: httpx.URL, about: Any, name: str) -> httpx.URL | None:
    found = about.findtext(f".//{name}/{_DAV}href")
    return url.join(found.strip()) if found else None


def _path(url: httpx.URL) -> str:
    return url.path.rstrip("/")


def _is_calendar(about: Any) -> bool:
    return about.find(f".//{_DAV}resourcetype/{_CAL}calendar") is not None


def _refusal(answer: httpx.Response) -> ToolError:
    phrase = httpx.codes.get_reason_phrase(answer.status_code)
    return ToolError(f"the calendar's server answered {answer.status_code} {phrase}.")
