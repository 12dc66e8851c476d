"""Events that features subscribe to, so that the code that raises them need not know each one."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from recado_core.identity.access import Asker
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Button, Origin
from recado_core.storage.declared import Every
from recado_core.storage.store import Batch
from recado_workers.runtime.services import LockedConversation, Services
from recado_workers.turns.entries import Task
from recado_workers.turns.journal import Turn

E = TypeVar("E")
Work = Callable[[Services], Awaitable[None]]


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
    """A chat's turn has ended.

    `batch` carries the answer, so a subscriber only adds to it, and does nothing slow.
    """

    locked: LockedConversation
    batch: Batch
    turn: Turn
    answer: str


@dataclass(frozen=True)
class TaskEnded:
    """A background turn has ended.

    After a `failure`, `answer` is what a person would be told about it.
    """

    locked: LockedConversation
    batch: Batch
    turn: Turn
    task: Task
    answer: str
    failure: str | None


@dataclass(frozen=True)
class CallsPlanned:
    """The model has asked for some calls.

    `batch` saves the model's reply. Its calls have not begun.
    """

    locked: LockedConversation
    batch: Batch
    turn: Turn


@dataclass
class AnswerReady:
    """A subscriber may change what the person gets. The history keeps what the model wrote."""

    locked: LockedConversation
    batch: Batch
    turn: Turn
    answer: str
    buttons: list[list[Button]]


calls_planned = Hook[CallsPlanned]()
answering = Hook[AnswerReady]()
# Each tidies the model's text where it is shown before the answer, as in a preview.
unfinished_text: list[Callable[[str], str]] = []
turn_ended = Hook[TurnEnded]()
task_ended = Hook[TaskEnded]()
# Each is called for a task that ends in any way, cancelled too, to drop what was kept for it.
task_discarded: list[Callable[[Batch, Turn], None]] = []
# Each names families of tools that a person is offered in private without loading them.
families_in_private: list[Callable[[LockedConversation, Person], Awaitable[set[str]]]] = []
# Each names families of tools that cannot work for this asker in a group, and so are not offered.
families_not_in_groups: list[Callable[[Asker], set[str]]] = []
# Each gives lines that the model is told before a message.
briefing_lines: list[Callable[[LockedConversation, Origin, Asker], Awaitable[list[str]]]] = []
periodic: list[Every] = []


def tidied(text: str) -> str:
    for tidy in unfinished_text:
        text = tidy(text)
    return text


def every(seconds: float, *, at_start: bool = True) -> Callable[[Work], Work]:
    """Run it in every worker, `seconds` after it last ended or failed."""

    def register(work: Work) -> Work:
        periodic.append(Every(seconds, work, at_start))
        return work

    return register
