"""Signed-in sessions with IMAP and SMTP servers. Their libraries block, so each runs in a thread."""

import asyncio
import base64
import contextlib
import functools
import imaplib
import logging
import re
import smtplib
import socket
import ssl
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from recado_core.process.resources import Resources
from recado_core.text.markdown import shorten
from recado_features.accounts import discovery, outlook, providers
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.addresses import PORTS
from recado_features.accounts.problems import Reason
from recado_features.accounts.providers import Provider
from recado_features.mail import refusals
from recado_tools.tool import ToolError
from recado_tools.web import addresses

log = logging.getLogger(__name__)
T = TypeVar("T")
Imap = Any  # an `IMAPClient`

_CONNECT_SECONDS, _ANSWER_SECONDS = 8, 60


class _Shared:
    """Threads of its own, so that a slow mail server holds up nothing else."""

    def __init__(self, _: Resources) -> None:
        self.threads = ThreadPoolExecutor(12, "mail")
        self.discovered: dict[str, Provider] = {}

    async def close(self) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


@dataclass(frozen=True)
class _Server:
    host: str
    port: int
    addresses: list[str]  # that passed the filter. The name is not looked up again
    tls_at_once: bool
    user: str
    secret: str = field(repr=False)
    is_token: bool
    steps: Mapping[str, str] = field(default_factory=dict)  # as its provider has them

    def failure(self, reason: Reason) -> NotWorking:
        return NotWorking(reason, self.steps.get(reason, ""))

    @property
    def is_local(self) -> bool:
        return all(ip_address(one).is_loopback for one in self.addresses)

    def connect(self) -> socket.socket:
        for address in self.addresses[:4]:
            try:
                opened = socket.create_connection((address, self.port), _CONNECT_SECONDS)
            except OSError as error:
                log.debug("Could not connect to %s: %r", address, error)
                continue
            opened.settimeout(_ANSWER_SECONDS)
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return (
                _tls().wrap_socket(opened, server_hostname=self.host)
                if self.tls_at_once
                else opened
            )
        raise NotWorking("unreachable")

    def starts_tls(self, *, offered: bool, can_do_without: bool) -> bool:
        """Say whether the connection must be upgraded to TLS.

        No password leaves the machine in the clear.
        """
        if self.tls_at_once or (self.is_local and (can_do_without or not offered)):
            return False
        if not offered:
            raise NotWorking("no_tls")
        return True


async def _server(access: Access, protocol: str) -> _Server:
    resources, one = access.resources, access.connection
    if not (given := one.imap_url if protocol == "imap" else one.smtp_url):
        discovered = resources.get(_Shared).discovered
        if one.name not in discovered:
            discovered[one.name] = await discovery.find(resources, one.name)
        given = getattr(discovered[one.name], protocol)
    url = urlsplit(given)
    host, port = url.hostname or "", url.port or PORTS[url.scheme]
    try:
        found = await addresses.resolve(host, port)
    except (OSError, UnicodeError):
        raise NotWorking("unreachable") from None
    if not one.by_operator:
        found = addresses.permitted(host, port, found, resources.settings.fetch_allow)
    if not found:
        raise NotWorking("private")
    secret = await outlook.access_token(access) if one.outlook else access.secrets.password
    user = unquote(url.username or "") or one.name
    found.sort(key=lambda address: ":" in address)  # many machines have no route for IPv6
    steps = providers.of(resources.settings, one).steps
    return _Server(host, port, found, url.scheme.endswith("s"), user, secret, one.outlook, steps)


async def _in_thread(access: Access, server: _Server, session: Callable[[], T]) -> T:
    threads = access.resources.get(_Shared).threads
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, session)
    except ssl.SSLCertVerificationError:
        raise NotWorking("certificate") from None
    except (OSError, imaplib.IMAP4.abort) as error:  # smtplib's errors are among the first
        log.info("A mail server broke off: %s", type(error).__name__)
        is_slow = isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError)
        is_busy = refusals.reason_for(str(error)) == "busy"
        raise NotWorking("slow" if is_slow else "busy" if is_busy else "unreachable") from None
    except imaplib.IMAP4.error as error:
        if refusals.reason_for(str(error)) == "imap_off":
            raise server.failure("imap_off") from None
        raise ToolError.of("mail_server_refused", words=shorten(str(error), 200)) from None


async def with_imap(access: Access, work: Callable[[Imap], T]) -> T:
    """Do work in an IMAP session.

    Raises `ToolError`, which is `NotWorking` if the fault is the connection's.
    """

    def session() -> T:
        with contextlib.closing(server.connect()) as opened:
            client = _imap_on(opened, server)
            try:
                _sign_in_to_imap(client, server)
                return work(client)
            finally:
                with contextlib.suppress(OSError, imaplib.IMAP4.error):  # it has hung up already
                    client.logout()

    async with access.watched():
        server = await _server(access, "imap")
        return await _in_thread(access, server, session)


def _imap_on(opened: socket.socket, server: _Server) -> Imap:
    from imapclient import IMAPClient

    class Wire(imaplib.IMAP4):
        def _create_socket(self, timeout: float | None) -> socket.socket:
            return opened

    class Client(IMAPClient):  # type: ignore[misc]
        def _create_IMAP4(self) -> imaplib.IMAP4:
            return Wire(server.host, server.port)

    try:
        client = Client(server.host, server.port, ssl=server.tls_at_once)
    except imaplib.IMAP4.error as error:
        is_busy = refusals.reason_for(str(error)) == "busy"
        raise NotWorking("busy" if is_busy else "unreachable") from None
    if client.socket() is not opened:  # a renamed method would take us around the address filter
        raise RuntimeError("IMAPClient did not use our socket")
    client.normalise_times = False
    return client


def _sign_in_to_imap(client: Imap, server: _Server) -> None:
    offered, needed = map(client.has_capability, ("STARTTLS", "LOGINDISABLED"))
    if server.starts_tls(offered=offered, can_do_without=not needed):
        client.starttls(_tls())
    try:
        if server.is_token:
            client.oauth2_login(server.user, server.secret)
        # iCloud offers PLAIN and refuses it, but only PLAIN takes any character.
        elif client.has_capability("AUTH=PLAIN") and not _can_use_login(client, server):
            client.plain_login(server.user, server.secret)
        else:
            client.login(server.user, server.secret)
    except (imaplib.IMAP4.error, ValueError) as error:
        hung_up = isinstance(error.__context__, imaplib.IMAP4.abort)
        reason = refusals.reason_for(str(error)) or ("unreachable" if hung_up else "refused")
        raise server.failure(reason) from None


def _can_use_login(client: Imap, server: _Server) -> bool:
    is_plain = re.fullmatch(r"[\w.@+-]+ [ -~]+", f"{server.user} {server.secret}", re.ASCII)
    return bool(is_plain) and " " not in server.user and not client.has_capability("LOGINDISABLED")


async def with_smtp(access: Access, work: Callable[[smtplib.SMTP], T]) -> T:
    """Do work in an SMTP session.

    Raises `NotWorking`. A failure is not noted: reading still works, and would clear it again.
    """
    server = await _server(access, "smtp")

    class Client(smtplib.SMTP):
        ours: socket.socket | None = None

        def _get_socket(self, *_: object) -> socket.socket:
            self.ours = server.connect()
            return self.ours

    def session() -> T:
        # Our own name would say where Recado runs.
        with contextlib.closing(Client(server.host, server.port, "[127.0.0.1]")) as client:
            if client.sock is not client.ours:
                raise RuntimeError("smtplib did not use our socket")
            _sign_in_to_smtp(client, server)
            result = work(client)
            with contextlib.suppress(OSError):  # whatever was sent has been taken
                client.quit()
            return result

    return await _in_thread(access, server, session)


def _sign_in_to_smtp(client: smtplib.SMTP, server: _Server) -> None:
    client.ehlo()
    if server.starts_tls(
        offered=client.has_extn("starttls"), can_do_without=client.has_extn("auth")
    ):
        client.starttls(context=_tls())
        client.ehlo()
    if not (ways := client.esmtp_features.get("auth", "").upper().split()):
        return  # a relay that knows us by our address
    if server.is_token:
        way, proof = "XOAUTH2", f"user={server.user}\1auth=Bearer {server.secret}\1\1"
    elif "PLAIN" in ways:
        way, proof = "PLAIN", f"\0{server.user}\0{server.secret}"
    else:
        try:
            client.login(server.user, server.secret)
        except smtplib.SMTPAuthenticationError as error:
            raise _smtp_refusal(server, error.smtp_code, error.smtp_error) from None
        except UnicodeError:
            raise server.failure("refused") from None
        return
    code, said = client.docmd("AUTH", f"{way} {base64.b64encode(proof.encode()).decode()}")
    if code != 235:
        raise _smtp_refusal(server, code, said)


def _smtp_refusal(server: _Server, code: int, said: bytes | str) -> NotWorking:
    reason = refusals.reason_for(str(said))
    if code // 100 == 4 and reason != "busy":
        reason = "unreachable"
    return server.failure(reason or "refused")
