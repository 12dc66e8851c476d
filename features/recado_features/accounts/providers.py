"""What we know of each provider: `providers.toml`, with the operator's own file over it."""

import functools
import tomllib
from pathlib import Path
from urllib.parse import quote

from pydantic import Field

from recado_core.settings import Settings
from recado_core.storage.records import Value
from recado_core.text.catalogue import FALLBACK, entries, text
from recado_core.text.markdown import Markdown
from recado_features.accounts.connection import Connection
from recado_features.accounts.settings import ConnectionSettings


class GoogleAddresses(Value):
    """The ways to Google Calendar that do not take the mail's password."""

    authorize: str
    token: str
    calendar: str  # which takes only a token
    feeds: tuple[str, ...]  # how its secret addresses begin
    new_event: str  # the page that adds an event


class Provider(Value):
    name: str = "other"  # the text `connect_help_NAME` says what to do before connecting
    imap: str
    smtp: str
    domains: tuple[str, ...] = ()
    exchangers: tuple[str, ...] = ()  # the ends of the MX names of the domains that it hosts
    calendar: str = ""  # CalDAV, which the mail's password opens
    contacts: str = ""  # CardDAV, likewise
    outlook: bool = False  # it takes Microsoft's sign-in, and no password
    google: GoogleAddresses | None = None
    groups_password: bool = False  # it shows app passwords with spaces that are no part of them
    files_sent_mail: bool = False
    steps: dict[str, str] = Field(default_factory=dict)  # by a failure's reason: a text's key
    switch_url: str = ""  # a page that tells how to switch IMAP on

    def password_from(self, typed: str) -> str:
        return "".join(typed.split()) if self.groups_password else typed


def known(settings: Settings) -> list[Provider]:
    return _read(settings.section(ConnectionSettings).mail_providers_file)


@functools.cache
def _read(operators: Path | None) -> list[Provider]:
    table = tomllib.loads(Path(__file__).with_name("providers.toml").read_text())
    for name, entry in tomllib.loads(operators.read_text() if operators else "").items():
        table[name] = table.get(name, {}) | entry
    return [Provider(name=name, **entry) for name, entry in table.items()]


def for_domain(settings: Settings, address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    return next((provider for provider in known(settings) if domain in provider.domains), None)


def of(settings: Settings, mailbox: Connection) -> Provider:
    """Find the provider of a mailbox by its servers, which hold for a domain of one's own too."""
    if not mailbox.imap_url and (named := for_domain(settings, mailbox.name)):
        return named
    hosts = [provider for provider in known(settings) if provider.imap == mailbox.imap_url]
    unknown = Provider(imap=mailbox.imap_url, smtp=mailbox.smtp_url)
    return max(hosts, key=lambda provider: provider.smtp == mailbox.smtp_url, default=unknown)


def gmail(settings: Settings) -> Provider:
    return next(provider for provider in known(settings) if provider.google)


def google(settings: Settings) -> GoogleAddresses:
    return next(provider.google for provider in known(settings) if provider.google)


def preparation(provider: Provider, language: str) -> Markdown:
    """Say what a person must do at their provider before they can connect."""
    key = f"connect_help_{provider.name}"
    steps = [text(key if key in entries(FALLBACK) else "connect_help_other", language)]
    if provider.switch_url:
        steps.append(text("connect_switch_on", language, url=provider.switch_url))
    return Markdown(" ".join(steps))


def url_for(template: str, address: str) -> str:
    return template.replace("{address}", quote(address, safe="@"))
