"""Using one of a person's connections, and keeping track of whether it works."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from recado_core.mailbox.messages import Origin
from recado_core.process.resources import Resources
from recado_core.storage.collection import Scope
from recado_core.storage.sealing import KeyLost
from recado_core.text.catalogue import Phrase, label
from recado_features.accounts import connection, problems
from recado_features.accounts.connection import Connection, ConnectionKind, Secrets
from recado_tools.tool import ToolError

T = TypeVar("T")


class NotWorking(ToolError):
    """The connection does not work. It never holds a server's words, which could echo a secret."""

    def __init__(self, reason: problems.Reason) -> None:
        super().__init__(Phrase(f"connection_{reason}"))
        self.reason = reason


@dataclass(frozen=True)
class Access:
    resources: Resources
    connection: Connection
    origin: Origin | None = None  # who is told if it stops working. With None, nothing is noted
    patient: bool = False  # no one waits for it, so a short outage is not worth a message

    @property
    def secrets(self) -> Secrets:
        try:
            return self.connection.secrets(self.resources.settings)
        except KeyLost:
            raise NotWorking("key_lost") from None

    @property
    def password_if_known(self) -> str:
        try:
            return self.secrets.password
        except NotWorking:
            return ""

    @contextlib.asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        store, one = self.resources.store, self.connection
        try:
            yield
        except NotWorking as broken:
            if self.origin:
                await problems.note(store, one, broken.reason, self.origin, patient=self.patient)
            raise
        if self.origin and await problems.get(store, one):
            problems.clear(batch := store.batch(), one)
            await batch.commit()


async def connected(scope: Scope, kind: ConnectionKind, *, patient: bool = False) -> list[Access]:
    """The asker's own, and none in a group."""
    resources, origin, person = scope.resources, scope.origin, scope.asker.person
    if not origin.chat.private or origin.audience != person.audience:
        return []
    theirs = await connection.of(resources.store, resources.settings, person)
    return [Access(resources, one, origin, patient) for one in theirs if one.kind is kind]


async def polled(scope: Scope, kind: ConnectionKind) -> list[Access]:
    """Give the connections for a frequent check.

    Those with a wrong password rest, or their accounts could be locked.
    """
    found = []
    for access in await connected(scope, kind, patient=True):
        problem = await problems.get(scope.resources.store, access.connection)
        found += [access] if problem is None or problem.may_pass else []
    return found


async def required(scope: Scope, kind: ConnectionKind) -> list[Access]:
    if not scope.origin.chat.private:
        raise ToolError(f"a person's {kind} works only in their private chat with you.")
    if found := await connected(scope, kind):
        return found
    raise ToolError(
        f"this person has connected no {kind}. Tell them to send /connect. Never ask for a password."
    )


async def from_each(
    accesses: Sequence[Access], ask: Callable[[Access], Awaitable[list[T]]]
) -> tuple[list[T], list[tuple[Access, ToolError]]]:
    """What all of them gave, and those that failed."""
    found: list[T] = []
    failed = []
    outcomes = await asyncio.gather(*map(ask, accesses), return_exceptions=True)
    for access, outcome in zip(accesses, outcomes, strict=True):
        if isinstance(outcome, ToolError):
            failed.append((access, outcome))
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            found += outcome
    return found, failed


def for_the_model(accesses: Sequence[Access], failed: list[tuple[Access, ToolError]]) -> list[str]:
    """Word the connections that failed. Raises if all of them failed."""
    notes = [f"{access.connection.name} was not read: {error}" for access, error in failed]
    if notes and len(failed) == len(accesses):
        raise ToolError("; ".join(notes))
    return [f"({note})" for note in notes]


def for_the_person(failed: list[tuple[Access, ToolError]], language: str) -> str:
    """Plain text, on one line."""
    reasons = ((a.connection.name, getattr(e, "reason", "unreachable")) for a, e in failed)
    return "; ".join(f"{name}: {label(f'connection_{why}', language)}" for name, why in reasons)
