"""Jobs: durable work that is not a turn, such as a command or a button."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from recado_core.handlers import Answering, Handlers
from recado_core.identity.access import Asker, asker_of
from recado_core.mailbox import inbox
from recado_core.mailbox.inbox import Job
from recado_core.mailbox.messages import Origin
from recado_core.oversight import approvals
from recado_core.settings import Settings
from recado_core.storage.collection import Scope
from recado_core.storage.lease import LeaseLost
from recado_core.storage.store import Batch, Conflict
from recado_workers.runtime import attempts
from recado_workers.runtime.services import LockedConversation, Services

T = TypeVar("T")
_TRIES = 5

handles = Handlers()


@dataclass
class JobContext(Answering):
    """What a job's handler is given.

    `batch` also takes the job off the inbox, so what is added to it happens exactly once. Anything
    else that a handler does may be repeated, after a crash or if the batch is refused.
    """

    locked: LockedConversation
    job: Job
    origin: Origin
    asker: Asker
    batch: Batch

    @property
    def resources(self) -> Services:
        return self.locked.services

    @property
    def settings(self) -> Settings:
        return self.locked.settings

    def reply(self, markdown: str, **fields: Any) -> None:
        if fields.get("buttons"):
            approvals.note_other_question(self.batch, self.origin.conversation)
        super().reply(markdown, **fields)

    def data(self, kind: Callable[[Scope], T]) -> T:
        """Stored data, bound to this audience."""
        return kind(self)


async def run_job(locked: LockedConversation, job: Job) -> None:
    for tries_left in reversed(range(_TRIES)):
        batch = locked.lease.batch()
        # Work for someone who has lost their access is dropped.
        if asker := await asker_of(locked.store, locked.settings, job.origin):
            ctx = JobContext(locked, job, job.origin, asker, batch)
            if job.name in handles:
                await handles.run(job.name, ctx, job.text, job.data)
            else:
                ctx.say("button_outdated")
        attempts.note_progress(batch, locked.conversation)
        inbox.consume(batch, locked.conversation)  # last, so that a write that fails leaves the job
        try:
            await batch.commit()
            return
        except Conflict as conflict:
            if isinstance(conflict, LeaseLost) or not tries_left:
                raise
