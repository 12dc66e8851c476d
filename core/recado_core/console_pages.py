"""A feature's page in the console. The feature says what an audience has, and the console decides
who may see it and change it. All of it is plain text, in English."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.mailbox.messages import Origin
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store


@dataclass(frozen=True, kw_only=True)
class Listed:
    id: str
    title: str
    account: AccountId  # who added it
    detail: str = ""
    lines: Sequence[str] = ()
    shared_with: Sequence[AccountId] = ()
    problem: str = ""  # it is shown even where the rest is hidden, so it holds no one's words
    removable: bool = True


@dataclass(frozen=True)
class Removal:
    verb: str  # on its button
    done: str  # in the banner, before the title
    carry_out: Callable[[Batch, Origin, str], Awaitable[None]]  # given the id. It audits
    warning: str = ""  # with one, the owner is asked first


@dataclass(frozen=True, kw_only=True)
class ConsolePage:
    name: str  # its path
    title: str
    about: str
    empty: str  # how to get a first one
    listed: Callable[[Store, Settings, AudienceId], Awaitable[list[Listed]]]
    removal: Removal | None = None
    is_setup: bool = False  # it is under Set-up in the menu, and not under Household
