"""Using one of a person's connections, and keeping track of whether it works."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from recado_core.mailbox.messages import Origin
from recado_core.process.resources import Resources
from recado_core.storage.collection import Scope
from recado_core.storage.sealing import KeyLost
from recado_core.text.catalogue import label
from recado_features.accounts import connection, problems
from recado_features.accounts.connection import Connection, ConnectionKind, Secrets
from recado_tools.tool import ToolError


class Named(Protocol):
    """Something that is read, such as a connection or one of its calendars."""

    @property
    def name(self) -> str: ...


T = TypeVar("T")
N = TypeVar("N", bound=Named)
Failures = list[tuple[Named, ToolError]]


class NotWorking(ToolError):
    """The connection does not work. It never holds a server's words, which could echo a secret."""

    def __init__(self, reason: problems.Reason, step: str = "") -> None:
        super().__init__(problems.in_words(reason, step))
        self.reason, self.step = reason, step


@dataclass(frozen=True)
class Access:
    resources: Resources
    connection: Connection
    origin: Origin | None = None  # who is told if it stops working. With None, nothing is noted
    patient: bool = False  # no one waits for it, so a short outage is not worth a message

    @property
    def name(self) -> str:
        return self.connection.name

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
                await problems.note(
                    store, one, broken.reason, broken.step, self.origin, patient=self.patient
                )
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
    accesses: Sequence[N], ask: Callable[[N], Awaitable[list[T]]]
) -> tuple[list[T], Failures]:
    """Ask them all at once. Gives what they gave, and those that failed."""
    found: list[T] = []
    failed: Failures = []
    outcomes = await asyncio.gather(*map(ask, accesses), return_exceptions=True)
    for access, outcome in zip(accesses, outcomes, strict=True):
        if isinstance(outcome, ToolError):
            failed.append((access, outcome))
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            found += outcome
    return found, failed


def for_the_model(asked: Sequence[Named], failed: Failures) -> list[str]:
    """Word what could not be read. Raises if that is all that was asked."""
    notes = [f"{source.name} was not read: {error}" for source, error in failed]
    if notes and all(any(source is broken for broken, _ in failed) for source in asked):
        raise ToolError("; ".join(notes))
    return [f"({note})" for note in notes]


def for_the_person(failed: Failures, language: str) -> str:
    """Word what could not be read, as plain text on one line."""
    return "; ".join(
        label("connection_failure", language, name=source.name, why=error)
        for source, error in failed
    )
