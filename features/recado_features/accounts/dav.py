"""WebDAV, as calendars and address books use it, within our limits on size, time and TLS.

We do not use the caldav library. Its HTTP client replaces urllib3 for every other package, it reads
an answer of any size, and it has no address books.
"""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import httpx

from recado_features.accounts import google
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.connection import ConnectionKind
from recado_tools.tool import InDoubt, ToolError
from recado_tools.web import addresses
from recado_tools.web.client import proxied_client, service_client
from recado_tools.web.proxy import REFUSAL_HEADER

_NAMESPACES = {
    "d": "DAV:",
    "c": "urn:ietf:params:xml:ns:caldav",
    "a": "urn:ietf:params:xml:ns:carddav",
    "s": "http://calendarserver.org/ns/",
}
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
_ROOTS = ("remote.php/dav/", "dav.php/")  # Nextcloud's and Baikal's, where nothing leads to them
_SECONDS, _LARGEST = 30, 30 * 2**20
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True)
class Resource:
    """One entry of a server's answer. Its properties are named as in `d:displayname`."""

    url: httpx.URL
    element: Any

    @property
    def path(self) -> str:
        return path_of(self.url)

    def all(self, name: str) -> list[Any]:
        return list(self.element.iterfind(f".//{name}", _NAMESPACES))

    def text(self, name: str) -> str:
        return str(self.element.findtext(f".//{name}", "", _NAMESPACES)).strip()

    def link(self, name: str) -> httpx.URL | None:
        href = self.text(f"{name}/d:href")
        return _joined(self.url, href) if href else None

    def is_a(self, kind: str) -> bool:
        return bool(self.all(f"d:resourcetype/{kind}"))


def path_of(url: httpx.URL) -> str:
    return url.path.rstrip("/")


def _joined(base: httpx.URL, href: str) -> httpx.URL:
    """Follow a link. A server behind a proxy does not know that it is reached by TLS."""
    url = base.join(href.strip())
    if (base.scheme, url.scheme) == ("https", "http") and url.host == base.host:
        return url.copy_with(scheme="https", port=base.port)
    return url


def refusal(answer: httpx.Response) -> ToolError:
    phrase = httpx.codes.get_reason_phrase(answer.status_code)
    return ToolError.of("connection_answered", status=f"{answer.status_code} {phrase}")


class Dav:
    """Requests to one server, in one person's name."""

    def __init__(
        self, client: httpx.AsyncClient, url: str, login: tuple[str, str] | None, token: str = ""
    ) -> None:
        self.url = httpx.URL(url)
        self._client, self._login, self._token = client, login, token
        self._auth = httpx.BasicAuth(*login) if login and not token else httpx.Auth()

    @property
    def signs_in(self) -> bool:
        return self._login is not None

    async def entry_points(self, service: str, wanted: str) -> AsyncIterator[Resource]:
        """Look for a service, such as `caldav`, at the given address and then in the usual places."""
        folder = self.url.copy_with(path=f"{path_of(self.url)}/")
        usual = (self.url.join(f"/.well-known/{service}"), *map(folder.join, _ROOTS))
        for start in (self.url, *usual):
            for resource in await self.properties(start, wanted):
                yield resource

    async def properties(self, url: httpx.URL, wanted: str, depth: int = 0) -> list[Resource]:
        """Describe a resource, and at depth 1 its members. Nothing, if WebDAV is not spoken there."""
        names = "".join(f"<{name}/>" for name in wanted.split())
        query = f"<d:propfind {XMLNS}><d:prop>{names}</d:prop></d:propfind>"
        answer = await self.ask("PROPFIND", url, query.encode(), {"Depth": str(depth)})
        return _resources(answer) if answer.status_code == 207 else []

    async def report(self, url: str, query: str) -> list[Resource]:
        """List the members of a collection that a query finds: all of them, or it raises."""
        answer = await self.ask("REPORT", url, query.encode(), {"Depth": "1"})
        if answer.status_code != 207:
            raise refusal(answer)
        resources = await asyncio.to_thread(_resources, answer)
        if any(" 507" in resource.text("d:status") for resource in resources):
            raise ToolError.of("connection_cut_short")
        return [resource for resource in resources if resource.path != path_of(answer.url)]

    async def ask(
        self,
        method: str,
        url: httpx.URL | str,
        body: bytes = b"",
        headers: dict[str, str] | None = None,
    ) -> httpx.Response:
        """Make a request. Raises `NotWorking`, or `InDoubt` if a write got no answer."""
        headers = {"Accept-Encoding": "identity", **(headers or {})}  # so its size is its size
        if body:
            kind = "text/calendar" if method == "PUT" else "application/xml"
            headers["Content-Type"] = f"{kind}; charset=utf-8"
        try:
            async with asyncio.timeout(_SECONDS):
                for _ in range(5):  # httpx would turn a redirected PROPFIND into a GET
                    answer = await self._signed_in(method, httpx.URL(url), body, headers)
                    if not answer.has_redirect_location:
                        break
                    url = _joined(answer.url, answer.headers["location"])
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            raise _failure(method, error) from None
        if answer.status_code == 403 and REFUSAL_HEADER in answer.headers:
            raise NotWorking("private")
        if answer.status_code == 401:
            raise NotWorking("refused")
        if answer.status_code == 429:
            raise NotWorking("busy")
        if answer.status_code in (502, 504) and method in ("PUT", "DELETE"):
            raise InDoubt.of("connection_write_in_doubt")
        if answer.is_server_error and answer.status_code not in (501, 507):
            raise NotWorking("unreachable")
        return answer

    async def _signed_in(
        self, method: str, url: httpx.URL, body: bytes, headers: dict[str, str]
    ) -> httpx.Response:
        if self._login and url.scheme != "https" and not await self._may_go_in_the_clear(url):
            raise NotWorking("no_tls")
        bearer = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        request = self._client.build_request(method, url, content=body, headers=headers | bearer)
        # We take the steps ourselves, since httpx would read a challenge's body with no limit.
        steps = self._auth.auth_flow(request)
        answer = await self._sent(next(steps))
        with contextlib.suppress(StopIteration):  # there was no challenge to answer
            answer = await self._sent(steps.send(answer))
        challenges = answer.headers.get_list("www-authenticate")
        wants_digest = any(challenge.lower().startswith("digest ") for challenge in challenges)
        if self._login and wants_digest and isinstance(self._auth, httpx.BasicAuth):
            self._auth = httpx.DigestAuth(*self._login)
            return await self._signed_in(method, url, body, headers)
        return answer

    async def _sent(self, request: httpx.Request) -> httpx.Response:
        answer, content = await self._client.send(request, stream=True), bytearray()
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
        """Say whether a password may: within the house, if that is how the address was given."""
        found = await addresses.resolve(url.host, url.port or 80)
        return self.url.scheme == "http" and not any(map(addresses.is_public, found))


@contextlib.asynccontextmanager
async def opened(access: Access, url: str) -> AsyncIterator[Dav]:
    """Open a server with a connection's user name and password, or its token."""
    one, given = access.connection, httpx.URL(url)
    user = one.name if one.kind is ConnectionKind.MAIL else one.user or given.username
    login = (user, access.secrets.password or given.password) if user else None
    token = await google.access_token(access) if one.google == "sign_in" else ""
    client = service_client(_SECONDS) if one.by_operator else await proxied_client(access.resources)
    async with client:
        yield Dav(client, str(given.copy_with(userinfo=b"")), login, token)


def _failure(method: str, error: Exception) -> ToolError:
    if isinstance(error, httpx.ProxyError):
        return NotWorking("private" if str(error).startswith("403") else "unreachable")
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return NotWorking("certificate")
    is_slow = isinstance(error, TimeoutError | httpx.ReadTimeout)
    broke_off = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
    if method in ("PUT", "DELETE") and (is_slow or broke_off):
        return InDoubt.of("connection_write_in_doubt")
    return NotWorking("slow" if is_slow else "unreachable")


def _resources(answer: httpx.Response) -> list[Resource]:
    """Read a multistatus. One that is cut off must not pass for a shorter list."""
    from lxml import etree

    # One item with a stray byte would spoil all the others.
    content = _NOT_XML.sub(b" ", answer.content).decode(errors="replace").encode().strip()
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise NotWorking("garbled") from None
    if root.tag != "{DAV:}multistatus":
        raise NotWorking("garbled")
    return [
        Resource(_joined(answer.url, entry.findtext("{DAV:}href", "")), entry)
        for entry in root.iterfind("{DAV:}response")
    ]
