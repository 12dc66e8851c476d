"""Jobs: durable work that is not a turn, such as a command or a button."""

import functools
import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from recado_core import inbox, outbox
from recado_core.access import Asker, asker_of
from recado_core.inbox import Job
from recado_core.messages import Origin
from recado_core.store import Batch
from recado_core.texts import text
from recado_workers import attempts, handlers
from recado_workers.services import Desk


@dataclass(frozen=True)
class JobContext:
    """`batch` also takes the job off the inbox, so what is added to it happens exactly once.

    Anything else that a handler does may be repeated after a crash.
    """

    desk: Desk
    job: Job
    asker: Asker
    batch: Batch

    @property
    def origin(self) -> Origin:
        return self.job.origin

    def say(self, key: str, /, **values: object) -> None:
        self.reply(text(key, self.origin.language, **values))

    def reply(self, markdown: str, **fields: Any) -> None:
        outbox.reply(self.batch, self.origin, markdown, **fields)


Handler = Callable[[JobContext], Awaitable[None]]
_HANDLERS: dict[str, Handler] = {}


def handles(name: str) -> Callable[[Handler], Handler]:
    """`/new` arrives as the job `command.new`, and a button `note:7` as `button.note`."""

    def register(handler: Handler) -> Handler:
        _HANDLERS[name] = handler
        return handler

    return register


@functools.cache
def load_handlers() -> dict[str, Handler]:
    for module in pkgutil.iter_modules(handlers.__path__, f"{handlers.__name__}."):
        importlib.import_module(module.name)
    return _HANDLERS


async def run_job(desk: Desk, job: Job) -> None:
    batch = desk.lease.batch()
    inbox.consume(batch, desk.conversation)
    attempts.note_progress(batch, desk.conversation)
    # Work for someone who has lost their access is dropped.
    if asker := await asker_of(desk.store, desk.settings, job.origin):
        await load_handlers().get(job.name, _unknown)(JobContext(desk, job, asker, batch))
    await batch.commit()


async def _unknown(ctx: JobContext) -> None:
    ctx.say("button_outdated")
