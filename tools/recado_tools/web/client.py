"""HTTP clients, and downloading within limits."""

import asyncio
import functools
import re
import ssl
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from recado_core.process.resources import Resources
from recado_tools.web.errors import SiteAnswered, SiteBusy, SiteDown, WebError
from recado_tools.web.proxy import REFUSAL_HEADER, proxy_url, why_refused

_MOST_REDIRECTS = 10
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Recado)", "Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Download:
    url: str  # after any redirects
    status: int  # 2xx, or 304
    headers: httpx.Headers
    body: bytes


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # slow to make


async def proxied_client(resources: Resources) -> httpx.AsyncClient:
    """Make a client for any URL that the operator did not configure.

    Each is new, so no cookie is shared.
    """
    transport = httpx.AsyncHTTPTransport(proxy=await proxy_url(resources), verify=_tls())
    seconds = resources.settings.fetch_timeout_seconds
    return httpx.AsyncClient(transport=transport, headers=_HEADERS, timeout=seconds)


def service_client(seconds: float = 20) -> httpx.AsyncClient:
    """Make a client for a service whose address the operator set, which may well be a private one."""
    transport = httpx.AsyncHTTPTransport(verify=_tls())
    return httpx.AsyncClient(transport=transport, headers=_HEADERS, timeout=seconds)


def web_url(given: str) -> httpx.URL:
    """Read a web address.

    Raises `WebError` for anything but a web address. With no scheme, it is https.
    """
    given = given.strip()
    has_scheme = re.match(r"[a-zA-Z][a-zA-Z+-]*:(?!\d)|[^/]*://", given)
    try:
        url = httpx.URL(given if has_scheme else f"https://{given}")
        if url.scheme not in ("http", "https"):
            raise WebError.of("cause_scheme")
        if not url.host or "%" in url.host or not 0 < (url.port or 80) < 2**16:
            raise ValueError
    except (httpx.InvalidURL, ValueError):
        raise WebError.of("cause_bad_url") from None
    return url


async def download(
    resources: Resources, url: str, *, headers: Mapping[str, str] | None = None
) -> Download:
    """GET through the proxy, within the limits on size and time. Raises `WebError`."""
    seconds = resources.settings.fetch_timeout_seconds
    try:
        async with asyncio.timeout(seconds), await proxied_client(resources) as client:
            request = client.build_request("GET", web_url(url), headers=headers)
            return await _follow(client, request, resources.settings.fetch_max_mb)
    except (TimeoutError, httpx.TimeoutException):
        raise SiteDown.of("cause_site_slow", value=f"{seconds:g}") from None
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise WebError.of("cause_certificate") from None
        raise WebError.of("cause_connection", value=type(error).__name__) from None


async def _follow(client: httpx.AsyncClient, request: httpx.Request, most_mb: int) -> Download:
    # httpx could follow redirects itself, but would read each one's body with no limit.
    for _ in range(_MOST_REDIRECTS + 1):
        try:
            response = await client.send(request, stream=True)
        except httpx.ProxyError as error:  # of a tunnel, httpx gives only the status line
            raise _refused(int(str(error).partition(" ")[0]), request.url) from None
        try:
            if response.next_request:
                request = response.next_request
                web_url(str(request.url))
                continue
            if request.url.scheme == "http" and REFUSAL_HEADER in response.headers:
                raise _refused(response.status_code, request.url)
            status = response.status_code
            if not response.is_success and status != httpx.codes.NOT_MODIFIED:
                is_busy = response.is_server_error or status == httpx.codes.TOO_MANY_REQUESTS
                raise SiteBusy(status) if is_busy else SiteAnswered(status)
            body = await _read(response, most_mb)
            return Download(str(response.url), status, response.headers, body)
        finally:
            await response.aclose()
    raise WebError.of("cause_redirects", value=_MOST_REDIRECTS)


def _refused(status: int, url: httpx.URL) -> WebError:
    port = url.port or (80 if url.scheme == "http" else 443)
    return WebError(why_refused(status, url.raw_host.decode(), port))


async def _read(response: httpx.Response, most_mb: int) -> bytes:
    """Unpacked here, since httpx would unpack a chunk whole, whatever it grew to."""
    most, too_big = most_mb * 2**20, WebError.of("cause_large_page", value=most_mb)
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > most:
        raise too_big
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding in ("br", "zstd"):
        raise WebError(f"the site sent it packed as {encoding}, which was not asked for")
    packed = encoding in ("gzip", "x-gzip", "deflate")
    unpacker, body = zlib.decompressobj(zlib.MAX_WBITS | 32), bytearray()
    async for chunk in response.aiter_raw():
        try:
            body += unpacker.decompress(chunk, most + 1 - len(body)) if packed else chunk
        except zlib.error:
            raise WebError.of("cause_damaged_data") from None
        if max(len(body), response.num_bytes_downloaded) > most:
            raise too_big
    return bytes(body)
