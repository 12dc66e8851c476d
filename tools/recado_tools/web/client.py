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
from recado_tools.web.errors import SiteDown, WebError
from recado_tools.web.proxy import REFUSAL_HEADER, proxy_url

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
    """For any URL that the operator did not configure. Each is new, so no cookie is shared."""
    transport = httpx.AsyncHTTPTransport(proxy=await proxy_url(resources), verify=_tls())
    seconds = resources.settings.fetch_timeout_seconds
    return httpx.AsyncClient(transport=transport, headers=_HEADERS, timeout=seconds)


def service_client(seconds: float = 20) -> httpx.AsyncClient:
    """For a service whose address the operator set, which may well be a private one."""
    transport = httpx.AsyncHTTPTransport(verify=_tls())
    return httpx.AsyncClient(transport=transport, headers=_HEADERS, timeout=seconds)


def web_url(given: str) -> httpx.URL:
    """Raises `WebError` for anything but a web address. With no scheme, it is https."""
    given = given.strip()
    has_scheme = re.match(r"[a-zA-Z][a-zA-Z+-]*:(?!\d)|[^/]*://", given)
    try:
        url = httpx.URL(given if has_scheme else f"https://{given}")
        if url.scheme not in ("http", "https"):
            raise WebError("only http and https URLs can be read")
        if not url.host or "%" in url.host or not 0 < (url.port or 80) < 2**16:
            raise ValueError
    except (httpx.InvalidURL, ValueError):
        raise WebError("that is not a valid URL") from None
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
        raise SiteDown(f"it took more than {seconds:g} s") from None
    except httpx.ProxyError as error:
        raise WebError(str(error).partition(" ")[2]) from None
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise WebError("the site's certificate is not valid") from None
        raise WebError(f"the connection failed ({type(error).__name__})") from None


async def _follow(client: httpx.AsyncClient, request: httpx.Request, most_mb: int) -> Download:
    # httpx could follow redirects itself, but would read each one's body with no limit.
    for _ in range(_MOST_REDIRECTS + 1):
        response = await client.send(request, stream=True)
        try:
            if response.next_request:
                request = response.next_request
                web_url(str(request.url))
                continue
            if request.url.scheme == "http" and REFUSAL_HEADER in response.headers:
                raise WebError(response.headers[REFUSAL_HEADER])
            status = response.status_code
            if not response.is_success and status != httpx.codes.NOT_MODIFIED:
                phrase = httpx.codes.get_reason_phrase(status)
                kind = SiteDown if response.is_server_error or status == 429 else WebError
                raise kind(f"the site answered {status} {phrase}".strip())
            body = await _read(response, most_mb)
            return Download(str(response.url), status, response.headers, body)
        finally:
            await response.aclose()
    raise WebError(f"it redirects more than {_MOST_REDIRECTS} times")


async def _read(response: httpx.Response, most_mb: int) -> bytes:
    """Unpacked here, since httpx would unpack a chunk whole, whatever it grew to."""
    most, too_big = most_mb * 2**20, WebError(f"it is larger than {most_mb} MB")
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
            raise WebError("the site sent damaged data") from None
        if max(len(body), response.num_bytes_downloaded) > most:
            raise too_big
    return bytes(body)
