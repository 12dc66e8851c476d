"""Declaring stored data: where it is, and what each operation on a person's data does to it.

No operation on a person's data has a default, so that no one can add data and overlook one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from recado_core.identity.ids import AccountId, AudienceId, ConversationId
    from recado_core.mailbox.messages import Origin
    from recado_core.process.resources import Resources
    from recado_core.settings import Settings
    from recado_core.storage.store import Batch, Store

T = TypeVar("T")
Rows = Sequence[Mapping[str, object]]  # of an export. A field named `at` is a Unix time


@dataclass(frozen=True)
class Because:
    """Why an operation has nothing to do."""

    reason: str


@dataclass(frozen=True)
class Every:
    """Work that each worker repeats, `seconds` after it last ended."""

    seconds: float
    work: Callable[[Any], Awaitable[object]]  # given the process's `Resources`
    at_start: bool = True


class Backup(Enum):
    ALWAYS = auto()
    NEVER = auto()
    WITH_SECRETS = auto()


@dataclass(frozen=True, kw_only=True)
class Walk:
    """What an operation gives each declaration. It runs in a thread, so it may take its time.

    Changes go into `batch`, which is committed for all of them at once, or never.
    """

    batch: Batch
    settings: Settings
    # Runs work on the process's own event loop, for what is open there, such as memory's indexes.
    with_resources: Callable[[Callable[[Resources], Coroutine[Any, Any, Any]]], Awaitable[Any]]

    @property
    def store(self) -> Store:
        return self.batch.store


@dataclass(frozen=True, kw_only=True)
class Forgetting(Walk):
    origin: Origin  # of the request
    held: ConversationId  # whose lease fences the batch
    accounts: tuple[AccountId, ...]  # a person's, which find what they did before a link
    only_of: tuple[AccountId, ...] | None  # in a group: whose things may go, if not everyone's
    is_guest: bool
    everything: bool
    names: Callable[[str], bool]  # whether a text is about what was named
    preview: bool  # the batch will not be committed, so nothing else may be changed either
    quotes: set[str]  # the words of what is erased, so that its copies go too
    sent_files: set[str] = field(default_factory=set)  # those that came with what is erased
    holding_files: set[Path] = field(default_factory=set)  # known to hold it, without reading them
    threads: set[str] = field(default_factory=set)  # the conversations that it was said in
    unread: list[str] = field(default_factory=list)  # files that could not be searched
    found: list[tuple[str, str]] = field(default_factory=list)
    busy: dict[ConversationId, ConversationId] = field(default_factory=dict)  # -> their chats

    @property
    def audience(self) -> AudienceId:
        return self.origin.audience

    def matches(self, text: str) -> bool:
        """Say whether a copy or a log is about what was named, or quotes something that is."""
        return self.names(text) or any(quote in text for quote in self.quotes)

    def may_erase(self, account: AccountId | None) -> bool:
        return self.only_of is None or account in self.only_of

    def may_erase_a_copy(self, account: AccountId | None) -> bool:
        """A group's recent messages quote each other, so any member may clear them. No guest may."""
        return not self.is_guest or self.may_erase(account)

    def covers(self, audience: AudienceId | None, account: AccountId | None, private: bool) -> bool:
        """Say whether this reaches a record that is kept in one place for everyone."""
        theirs = audience == self.audience or (private and account in self.accounts)
        return theirs and self.may_erase(account)

    def show(self, kind: str, wording: str) -> None:
        """List something that will go. The text `forget_found_KIND` is its heading."""
        self.found.append((kind, wording))


@dataclass(frozen=True, kw_only=True)
class Moving(Walk):
    """A link or an unlink: these accounts go from one person's audience to another's.

    The leases of both main conversations and both workspaces are held.
    """

    accounts: tuple[AccountId, ...]
    source: AudienceId
    target: AudienceId


@dataclass(frozen=True, kw_only=True)
class Exporting(Walk):
    audience: AudienceId
    accounts: tuple[AccountId, ...]  # none for a group

    def covers(self, audience: AudienceId | None, account: AccountId | None, private: bool) -> bool:
        """Say whether this reaches a record that is kept in one place for everyone, and so stays
        put through a link.
        """
        return account in self.accounts if private and account else audience == self.audience


@dataclass(frozen=True, kw_only=True)
class Restoring(Walk):
    """A backup has just been put back. What waited in it may have been done since."""

    made_at: float
    held_back: Counter[str] = field(default_factory=Counter)  # by what it is, in plain English


Hashes = Mapping[str, Mapping[str, str]]  # their fields, by key


@dataclass(frozen=True)
class Permissions:
    """Data that lets someone in. A restore must not give back what was withdrawn since its backup.

    Once the backup is in place, `narrow` is given the hashes at `keys` as they were just before,
    and commits what it takes away.
    """

    keys: tuple[str, ...]  # with * for any text
    narrow: Callable[[Store, Settings, Hashes], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class Data:
    name: str  # its heading in an export
    keys: tuple[str, ...] = ()  # in Redis, with * for any text
    folders: tuple[str, ...] = ()  # or files, under the home
    forget: Callable[[Forgetting], Awaitable[None]] | Because
    link: Callable[[Moving], Awaitable[None]] | Because  # the source is gone afterwards
    unlink: Callable[[Moving], Awaitable[None]] | Because
    export: Callable[[Exporting], Awaitable[Rows]] | Because
    retention: Every | Because
    backup: Backup
    not_worth_saving: Callable[[Settings], Iterable[Path]] | None = None  # among its folders' files
    restore: Callable[[Restoring], Awaitable[None]] | None = None  # if it holds work that waits
    permissions: Permissions | None = None
    # A format's version -> what turns this data into the next format. The batch is committed with
    # the new version. Whatever else a migration does is repeated after a crash.
    migrations: Mapping[int, Callable[[Resources, Batch], Awaitable[None]]] = field(
        default_factory=dict
    )

    def has_key(self, key: str) -> bool:
        return any(fnmatchcase(key, pattern) for pattern in self.keys)


def wordless(
    name: str,
    *keys: str,
    lasts: str | Every,
    folders: tuple[str, ...] = (),
    backup: Backup = Backup.ALWAYS,
) -> Data:
    """Counters, marks and machinery, which hold nothing that a person said or chose."""
    nothing = Because("It holds nothing that a person said or chose.")
    return Data(
        name=name,
        keys=keys,
        folders=folders,
        forget=nothing,
        link=nothing,
        unlink=nothing,
        export=nothing,
        retention=Because(f"It lasts {lasts}.") if isinstance(lasts, str) else lasts,
        backup=backup,
    )


@dataclass(frozen=True, kw_only=True)
class WorkspaceFolder:
    """A folder that Recado itself fills, in each workspace."""

    name: str
    untrusted: bool  # its files hold a third party's text
