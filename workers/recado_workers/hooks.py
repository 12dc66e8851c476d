"""Events that features subscribe to, so that the code that raises them need not know each one."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from recado_core import people
from recado_core.ids import AccountId, AudienceId, PersonId
from recado_core.store import Batch
from recado_workers.services import Desk, Services
from recado_workers.turns.journal import Task, Turn

E = TypeVar("E")


class Hook(Generic[E]):
    """Use it as a decorator to subscribe."""

    def __init__(self) -> None:
        self.subscribers: list[Callable[[E], Awaitable[None]]] = []

    def __call__(
        self, subscriber: Callable[[E], Awaitable[None]]
    ) -> Callable[[E], Awaitable[None]]:
        self.subscribers.append(subscriber)
        return subscriber

    async def fire(self, event: E) -> None:
        for subscriber in self.subscribers:
            await subscriber(event)


@dataclass(frozen=True)
class TurnEnded:
    """`batch` carries the answer, so a subscriber only adds to it, and does nothing slow."""

    desk: Desk
    batch: Batch
    turn: Turn
    answer: str


@dataclass(frozen=True)
class TaskEnded:
    """After a `failure`, `answer` is what a person would be told about it."""

    desk: Desk
    batch: Batch
    turn: Turn
    task: Task
    answer: str
    failure: str | None


@dataclass(frozen=True)
class AccountsMoved:
    """A link or an unlink: these accounts' records go from one person's audience to another's.

    The leases of both main conversations are held.
    """

    services: Services
    batch: Batch
    accounts: tuple[AccountId, ...]
    source: AudienceId
    target: AudienceId
    source_is_gone: bool  # true for a link


@dataclass(frozen=True)
class Forgetting:
    """Erase, from whatever is kept about an audience, each text that `matches`."""

    services: Services
    batch: Batch
    audience: AudienceId
    matches: Callable[[str], bool]
    only_of: tuple[AccountId, ...] | None = None  # whose belongings may go, if not everyone's

    async def accounts(self) -> tuple[AccountId, ...]:
        """A person's, which find what they did before those were linked. A group has none."""
        person = await people.get(self.services.store, PersonId(self.audience))
        return person.accounts if person else ()

    def may_erase(self, account: AccountId | None) -> bool:
        return self.only_of is None or account in self.only_of


turn_ended = Hook[TurnEnded]()
task_ended = Hook[TaskEnded]()
accounts_moved = Hook[AccountsMoved]()
forgetting = Hook[Forgetting]()
# Each subscriber runs in every worker for as long as it lives, and is started again if it ends.
standing_task = Hook[Services]()
