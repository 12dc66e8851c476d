"""Commands and buttons that the gateway answers itself, so that they work during a turn.

Every module here is loaded. Any other command or button goes to a worker as a job.
"""

import functools
import importlib
import pkgutil
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from recado_core import outbox
from recado_core.access import Asker
from recado_core.messages import Origin, Quote
from recado_core.settings import Settings
from recado_core.store import Batch, Store
from recado_core.texts import text

_COMMAND = re.compile(r"/(\w{1,32})(?:\s+(.*))?", re.DOTALL | re.ASCII)


class Command(NamedTuple):
    name: str
    arguments: str

    @classmethod
    def parse(cls, said: str) -> Self | None:
        found = _COMMAND.fullmatch(said.strip())
        return cls(found[1].lower(), found[2] or "") if found else None


@dataclass(frozen=True)
class Request:
    """`batch` also marks the event as seen, so what is added to it happens exactly once.

    If one of its guards fails, the handler is run again on what is then stored.
    """

    settings: Settings
    origin: Origin
    asker: Asker
    text: str  # what follows the command, or the button's kind
    batch: Batch
    quote: Quote | None = None

    @property
    def store(self) -> Store:
        return self.batch.store

    @property
    def in_group(self) -> bool:
        return not self.origin.chat.private

    def say(self, key: str, /, **values: object) -> None:
        self.reply(text(key, self.origin.language, **values))

    def reply(self, markdown: str, **fields: Any) -> None:
        outbox.reply(self.batch, self.origin, markdown, **fields)


# A button's handler returns a few words for whoever pressed it.
Handler = Callable[[Request], Awaitable[str | None]]
_HANDLERS: dict[str, Handler] = {}


def handles(name: str) -> Callable[[Handler], Handler]:
    """`name` is `command.stop` for /stop, or `button.approval` for `approval:…`."""

    def register(handler: Handler) -> Handler:
        _HANDLERS[name] = handler
        return handler

    return register


@functools.cache
def load_handlers() -> dict[str, Handler]:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return _HANDLERS
