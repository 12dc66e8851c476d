"""What follows `/connect`. The gateway seals it, and a worker acts on it."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Literal

from recado_core.handlers import JobType
from recado_core.identity.ids import AccountId
from recado_core.mailbox.taps import Tap
from recado_core.settings import Settings
from recado_core.storage import sealing
from recado_core.storage.declared import Backup, Because, Data
from recado_core.storage.records import Value
from recado_core.storage.store import Batch, Store
from recado_features.accounts.addresses import mail_address

_SERVER = re.compile(r"(?i)(?<!\S)<?((imap|smtp)s?://[^\s>]*)>?")
_WEB = re.compile(r"(?i)(https?|webcals?)://\S+")
_ADDRESS_SECONDS = 86_400  # for which a bare /connect waits. A password is awaited until it comes
_HELD_SECONDS = 30 * 86_400
_RECOGNISED_SECONDS = 365 * 86_400


class Sealed(Value):
    typed: str


CONNECT = JobType("connections.connect", Sealed)


@dataclass(frozen=True, repr=False)
class ConnectRequest:
    address: str = ""
    servers: dict[str, str] = field(default_factory=dict)  # by protocol
    url: str = ""
    user: str = ""
    password: str = ""
    mcp: str | None = None  # a server's name
    google: str | None = None  # the address whose calendar is to be signed in to, if they gave it

    @property
    def understood(self) -> bool:
        return bool(self.address or self.url) or self.mcp is not None or self.google is not None


class PasswordTap(Tap, kind="password"):
    token: str
    choice: Literal["yes", "no"]


class StopConnectingTap(Tap, kind="unconnected"):
    pass


def parse(said: str) -> ConnectRequest:
    """A password is all that is left at the end, so it may have spaces."""
    servers = {found[2].lower(): found[1] for found in _SERVER.finditer(said)}
    first, rest = _word(_SERVER.sub("", said))
    if first.lower() in ("mail", "calendar", "contacts"):
        first, rest = _word(rest)
    if first.lower() == "mcp":
        return ConnectRequest(mcp=rest)
    if first.lower() == "google":
        with contextlib.suppress(ValueError):
            return ConnectRequest(google=rest and mail_address(rest))
    if _WEB.fullmatch(first):
        user, password = _word(rest)
        return ConnectRequest(url=first, user=user, password=password)
    with contextlib.suppress(ValueError):
        return ConnectRequest(address=mail_address(first), servers=servers, password=rest)
    return ConnectRequest()


def _word(said: str) -> tuple[str, str]:
    first, rest = [*said.split(maxsplit=1), "", ""][:2]
    return first.strip("<>,").removeprefix("mailto:"), rest.strip()


def holds_a_secret(said: str) -> bool:
    """What cannot be understood may be a password too."""
    typed = parse(said)
    in_a_server = any(re.search("://.*:.*@", url) for url in typed.servers.values())
    return bool(typed.password or typed.url or in_a_server or (said and not typed.understood))


def _key(account: AccountId) -> str:
    return f"connect:awaited:{account}"


def await_more(batch: Batch, settings: Settings, account: AccountId, start: str) -> None:
    """Note that their next message may be the rest of a /connect that began with `start`, or with
    nothing.
    """
    expiry = () if start else ("EX", _ADDRESS_SECONDS)
    batch.add("SET", _key(account), sealing.seal(settings, start), *expiry)


async def awaited(store: Store, account: AccountId) -> str | None:
    start: str | None = await store.redis.get(_key(account))
    return start


def await_nothing(batch: Batch, account: AccountId) -> None:
    batch.add("DEL", _key(account))


def _held_key(account: AccountId, token: str) -> str:
    return f"connect:held:{account}:{token}"


def hold(batch: Batch, account: AccountId, token: str, sealed: str) -> None:
    """A message that may or may not be a password, until its writer says which."""
    batch.add("SET", _held_key(account, token), sealed, "EX", _HELD_SECONDS)


async def take_held(batch: Batch, account: AccountId, token: str) -> str | None:
    key = _held_key(account, token)
    sealed: str | None = await batch.store.redis.get(key)
    if sealed:
        batch.require("EXISTS", key, equals=1)
        batch.add("DEL", key)
    return sealed


def _secret_key(settings: Settings, said: str) -> str:
    return f"connect:secret:{sealing.fingerprint(settings, said)}"


def note_secret(batch: Batch, settings: Settings, said: str) -> None:
    batch.add("SET", _secret_key(settings, said), 1, "EX", _RECOGNISED_SECONDS)


def note_no_secret(batch: Batch, settings: Settings, said: str) -> None:
    batch.add("DEL", _secret_key(settings, said))


async def is_secret(store: Store, settings: Settings, said: str) -> bool:
    return sealing.has_key(settings) and bool(await store.redis.exists(_secret_key(settings, said)))


_UNREAD = Because("What it holds of a person's words is sealed, and no one reads it.")
DATA = Data(
    name="connections being made",
    keys=("connect:*",),
    forget=_UNREAD,
    link=_UNREAD,
    unlink=_UNREAD,
    export=_UNREAD,
    retention=Because("A password's fingerprint lasts a year, and a held message a month."),
    backup=Backup.NEVER,
)
