"""A connection belongs to one person, and works only in their private chat."""

import hashlib
from dataclasses import replace
from enum import StrEnum
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field

from recado_core.identity import people
from recado_core.identity.people import Person
from recado_core.settings import Settings
from recado_core.storage import sealing
from recado_core.storage.collection import Collection, Item, OnForget, OnLink
from recado_core.storage.declared import Exporting, Rows
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Store
from recado_features.accounts.settings import ConnectionSettings


class ConnectionKind(StrEnum):
    MAIL = "mail"
    CALENDAR = "calendar"
    CONTACTS = "contacts"  # a server with no calendar. Any other's contacts come with it


class Secrets(Value):
    password: str = Field("", repr=False)  # or a sign-in's refresh token
    url: str = Field("", repr=False)  # a calendar's. Whoever has a feed's can read it


class Connection(Item):
    kind: ConnectionKind
    name: Text  # a mailbox's address, a calendar's host, or a feed's own name
    user: Text = ""  # a calendar's
    imap_url: str = ""
    smtp_url: str = ""
    outlook: bool = False  # it signs in with a token
    google: Literal["", "password", "sign_in", "feed"] = ""  # the way to a Google Calendar
    sealed: str = ""  # its `Secrets`
    by_operator: bool = False  # it is in the settings, so its servers may be private ones

    def with_secrets(self, settings: Settings, secrets: Secrets) -> Self:
        return self.but(sealed=sealing.seal(settings, secrets.model_dump_json()))

    def secrets(self, settings: Settings) -> Secrets:
        """Unseal the connection's secrets. Raises `KeyLost`."""
        if not self.by_operator:
            return Secrets.model_validate_json(sealing.unseal(settings, self.sealed))
        own = settings.section(ConnectionSettings)
        password = own.mail_password if self.kind is ConnectionKind.MAIL else own.calendar_password
        return Secrets(
            password=password.get_secret_value() if password else "",
            url=own.calendar_url.get_secret_value() if own.calendar_url else "",
        )


def _id(*parts: str) -> str:
    """Connecting the same account again replaces it."""
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]


def mailbox(address: str, imap_url: str, smtp_url: str) -> Connection:
    return Connection(
        id=_id(address.lower()),
        kind=ConnectionKind.MAIL,
        name=address,
        imap_url=imap_url,
        smtp_url=smtp_url,
    )


def calendar(url: str, user: str) -> Connection:
    host = urlsplit(url).hostname or ""
    return Connection(id=_id(url, user), kind=ConnectionKind.CALENDAR, name=host, user=user)


def from_settings(settings: Settings) -> list[Connection]:
    own, found = settings.section(ConnectionSettings), []
    if own.mail_address:
        found.append(mailbox(own.mail_address, own.mail_imap_url or "", own.mail_smtp_url or ""))
    if own.calendar_url:
        found.append(calendar(own.calendar_url.get_secret_value(), own.calendar_user or ""))
    return [one.but(by_operator=True, account=people.owner_account(settings)) for one in found]


async def of(store: Store, settings: Settings, person: Person) -> list[Connection]:
    """List a person's connections, oldest first, after the settings'.

    One made in the chat takes the place of the same there.
    """
    operators = [one for one in from_settings(settings) if one.account in person.accounts]
    own = await CONNECTIONS.of(store, person.audience)
    return list({one.id: one for one in (*operators, *own)}.values())


async def _export(event: Exporting) -> Rows:
    shown = {"kind", "name", "user", "imap_url", "smtp_url", "at"}
    found = await CONNECTIONS.of(event.store, event.audience)
    return [one.model_dump(mode="json", include=shown) for one in found]


CONNECTIONS = Collection(
    name="connections",
    item=Connection,
    wording=lambda one: one.name,
    on_forget=OnForget.ONLY_WITH_EVERYTHING,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=10,
    restored_over=lambda saved, present: present and saved,  # a disconnected one stays so
)
DATA = replace(CONNECTIONS.declared, export=_export)
