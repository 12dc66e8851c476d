"""The filtering proxy, through which fetch, the browser and commands reach the network.

It resolves each name itself, and connects to the very address that it checked. A connection goes
to one host only, so every hop of a redirect is checked anew.
"""

import asyncio
import contextlib
import logging
import secrets
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from recado_core.process.background import alongside, cancel
from recado_core.process.resources import Resources
from recado_core.settings.web import endpoint
from recado_core.text.catalogue import Phrase
from recado_tools.web import addresses

log = logging.getLogger(__name__)

REFUSAL_HEADER = "recado-refusal"  # tells the proxy's own answer from a site's

_HEAD_SECONDS = 30
_CONNECT_SECONDS = 5  # for each address
_MOST_ADDRESSES = 4
_HOP_BY_HOP = ("connection", "keep-alive", "proxy-connection", "proxy-authorization")


class _Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.status = status
        self.reason = "".join(c if " " <= c <= "~" else "?" for c in reason)

    def response(self) -> bytes:
        # The reason is in the status line too, since clients show no more of a failed CONNECT.
        body = f"Recado's proxy: {self.reason}\n"
        head = [f"HTTP/1.1 {self.status} {self.reason}", f"{REFUSAL_HEADER}: {self.reason}"]
        head += ["Content-Type: text/plain", f"Content-Length: {len(body)}", "Connection: close"]
        return _joined(head) + body.encode()


def why_refused(status: int, host: str, port: int) -> str:
    """Say what the proxy means by a status of its own."""
    if status == 403:
        return Phrase("cause_private", value=endpoint(host, port), cause=Phrase("cause_allow_it"))
    keys = {502: "cause_no_host", 503: "cause_host_closed", 400: "cause_bad_url"}
    return Phrase(keys.get(status, "cause_damaged_data"))


async def proxy_url(resources: Resources) -> str:
    """The address of this process's proxy, which starts on first use.

    Chromium goes round a proxy for loopback, unless its bypass list is `<-loopback>`.
    """
    return await resources.get(Proxy).url()


class Proxy:
    def __init__(self, resources: Resources) -> None:
        self._settings = resources.settings
        self._starting = asyncio.Lock()
        self._server: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()

    async def url(self) -> str:
        async with self._starting:
            self._server = self._server or await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    @contextlib.asynccontextmanager
    async def unix_socket(self) -> AsyncIterator[Path]:
        """A way in from another network namespace, for the length of the block."""
        path = self._settings.run_dir / f"p{secrets.token_hex(4)}"
        server = await asyncio.start_unix_server(self._accept, path)
        try:
            yield path
        finally:
            server.close()
            path.unlink(missing_ok=True)

    async def close(self) -> None:
        if self._server:
            self._server.close()
        await cancel(self._connections)

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        with contextlib.closing(writer):
            try:
                await self._relay(reader, writer)
            except _Refusal as refusal:
                writer.write(refusal.response())
            except (OSError, EOFError, asyncio.LimitOverrunError) as error:
                log.debug("A proxied connection broke off: %r", error)  # its client reports it

    async def _relay(self, reader: StreamReader, writer: StreamWriter) -> None:
        async with asyncio.timeout(_HEAD_SECONDS):
            head = await _read_head(reader)
        host, port, request = _destination(head)
        site_reader, site_writer = await self._connect(host, port)
        with contextlib.closing(site_writer):
            if request:
                site_writer.write(request)
            else:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            async with alongside(_send(reader, site_writer)):
                if request:
                    await _pass_response_head(site_reader, writer)
                await _copy(site_reader, writer)

    async def _connect(self, host: str, port: int) -> tuple[StreamReader, StreamWriter]:
        try:
            resolved = await addresses.resolve(host, port)
        except (OSError, UnicodeError):
            raise _Refusal(502, why_refused(502, host, port)) from None
        permitted = addresses.permitted(host, port, resolved, self._settings.fetch_allow)
        if not permitted:
            raise _Refusal(403, why_refused(403, host, port))
        # Each family in turn, since a machine may have a route for only one of them.
        families = [[a for a in permitted if (":" in a) == six] for six in (False, True)]
        permitted = sorted(permitted, key=lambda a: families[":" in a].index(a))
        for address in permitted[:_MOST_ADDRESSES]:
            try:
                async with asyncio.timeout(_CONNECT_SECONDS):
                    return await asyncio.open_connection(address, port)
            except OSError as error:
                log.debug("Could not connect to %s: %r", address, error)
        raise _Refusal(503, why_refused(503, host, port))


def _destination(head: list[str]) -> tuple[str, int, bytes | None]:
    """The host, the port, and the request to send there; None for a tunnel."""
    try:
        method, target, version = head[0].split(" ")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        host, port = url.hostname, url.port
        if not host or not host.isprintable() or port == 0:
            raise ValueError
        if method != "CONNECT" and url.scheme != "http":
            raise ValueError
    except ValueError:
        raise _Refusal(400, "send CONNECT host:port, or a whole http:// URL") from None
    if method == "CONNECT":
        return host, port or 443, None
    path = (url.path or "/") + (f"?{url.query}" if "?" in target else "")
    headers = [f"Host: {url.netloc.rpartition('@')[2]}", *_closing(head[1:], "host")]
    return host, port or 80, _joined([f"{method} {path} {version}", *headers])


async def _pass_response_head(site: StreamReader, client: StreamWriter) -> None:
    """Tell the client not to use this connection again: its next request may be for elsewhere."""
    while (head := await _read_head(site))[0].partition(" ")[2].startswith("1"):
        client.write(_joined(head))  # such as 100 Continue
    client.write(_joined([head[0], *_closing(head[1:], REFUSAL_HEADER)]))


async def _read_head(reader: StreamReader) -> list[str]:
    lines: list[str] = []
    while line := (await reader.readuntil()).rstrip(b"\r\n"):
        lines.append(line.decode("latin-1"))
        if len(lines) > 200:
            raise _Refusal(431, "there are too many headers")
    return lines or [""]


def _closing(headers: list[str], dropped: str) -> list[str]:
    kept = (h for h in headers if h.partition(":")[0].lower() not in (*_HOP_BY_HOP, dropped))
    return [*kept, "Connection: close"]


def _joined(head: list[str]) -> bytes:
    return "\r\n".join([*head, "", ""]).encode("latin-1")


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    while chunk := await source.read(2**16):
        sink.write(chunk)
        await sink.drain()


async def _send(client: StreamReader, site: StreamWriter) -> None:
    """A client that hangs up takes the site's connection with it, even if the site is silent."""
    try:
        await _copy(client, site)
    except OSError as error:
        log.debug("A proxied upload broke off: %r", error)
    site.close()
