"""Finding a mailbox's servers from its address, in the ways that mail programs do."""

import asyncio
import logging
from urllib.parse import quote

import httpx

from recado_core.process.resources import Resources
from recado_features.accounts import markup, providers
from recado_features.accounts.access import NotWorking
from recado_features.accounts.addresses import server_url
from recado_features.accounts.providers import Provider
from recado_features.accounts.settings import ConnectionSettings
from recado_tools.web import addresses
from recado_tools.web.client import download, service_client
from recado_tools.web.errors import WebError

log = logging.getLogger(__name__)

_SECONDS = 8  # for each place that is asked


async def find(resources: Resources, address: str, imap: str = "", smtp: str = "") -> Provider:
    """Find an address's provider. A server that is given is kept. Raises `NotWorking`."""
    settings = resources.settings
    found = providers.for_domain(settings, address)
    if imap and smtp:
        found = found or Provider(imap=imap, smtp=smtp)
    elif not (found := found or await _look_up(resources, address, address.rpartition("@")[2])):
        raise NotWorking("no_servers")
    if found.name == "other":  # a domain of their own, perhaps at a provider that we know
        found = next((one for one in providers.known(settings) if one.imap == found.imap), found)
    if imap and imap != found.imap:  # the password is not that provider's, then
        found = found.but(calendar="", google=None)
    return found.but(imap=imap or found.imap, smtp=smtp or found.smtp)


async def _look_up(resources: Resources, address: str, domain: str) -> Provider | None:
    path = "mail/config-v1.1.xml"
    found = (
        _described(await _from_directory(resources, domain), address)
        or _described(await _from_site(resources, f"https://autoconfig.{domain}/{path}"), address)
        or _described(
            await _from_site(resources, f"https://{domain}/.well-known/autoconfig/{path}"), address
        )
    )
    if found is None and (exchanger := await _exchanger(domain)):
        known = providers.known(resources.settings)
        hosts = (p for p in known for end in p.exchangers if exchanger.endswith(f".{end}"))
        found = next(hosts, None) or _described(
            await _from_directory(resources, exchanger.partition(".")[2]), address
        )
    return found or await _by_usual_names(domain)


async def _from_directory(resources: Resources, domain: str) -> bytes:
    root = resources.settings.section(ConnectionSettings).mail_directory_url
    try:
        async with service_client(_SECONDS) as client:
            return (await client.get(f"{root}/{quote(domain)}")).raise_for_status().content
    except httpx.HTTPError as error:
        log.debug("The directory of mail servers gave nothing: %r", error)
        return b""


async def _from_site(resources: Resources, url: str) -> bytes:
    try:
        async with asyncio.timeout(_SECONDS):
            page = await download(resources, url)
    except (WebError, TimeoutError) as error:
        log.debug("A domain does not describe its mail servers: %r", error)
        return b""
    return page.body if page.url.startswith("https:") else b""  # it says where a password goes


def _described(document: bytes, address: str) -> Provider | None:
    """Read a provider from Thunderbird's autoconfig format.

    A server with no encryption does not count.
    """
    local, _, domain = address.rpartition("@")
    found: dict[str, str] = {}
    for server in markup.find_all(document, "incomingServer", "outgoingServer"):
        protocol, security = server.get("type"), server.findtext("socketType")
        if protocol not in ("imap", "smtp") or security not in ("SSL", "STARTTLS"):
            continue
        host = server.findtext("hostname", "").strip().replace("%EMAILDOMAIN%", domain)
        user = f"{quote(local)}@" if server.findtext("username") == "%EMAILLOCALPART%" else ""
        url = f"{protocol}{'s' * (security == 'SSL')}://{user}{host}:{server.findtext('port', '')}"
        try:
            found.setdefault(protocol, server_url(url.replace(":993", ""), protocol))
        except ValueError as error:
            log.debug("A described mail server %s", error)
    if len(found) < 2:
        return None
    pages = (switch.get("visiturl", "") for switch in markup.find_all(document, "enable"))
    page = next((url for url in pages if url.startswith("https://")), "")
    return Provider(imap=found["imap"], smtp=found["smtp"], switch_url=page)


async def _exchanger(domain: str) -> str | None:
    import dns.asyncresolver
    import dns.exception

    try:
        records = await dns.asyncresolver.resolve(domain, "MX", lifetime=_SECONDS)
    except dns.exception.DNSException as error:
        log.debug("A domain has no mail exchanger: %r", error)
        return None
    return str(min(records, key=lambda one: one.preference).exchange).rstrip(".").lower()


async def _by_usual_names(domain: str) -> Provider | None:
    for imap, smtp in ((f"imap.{domain}", f"smtp.{domain}"), (f"mail.{domain}",) * 2):
        try:
            await asyncio.gather(addresses.resolve(imap, 993), addresses.resolve(smtp, 587))
        except (OSError, UnicodeError):
            continue  # no such name
        return Provider(imap=f"imaps://{imap}", smtp=f"smtp://{smtp}")
    return None
