"""Commands and buttons that the gateway answers itself, so that they work during a turn.

Every module here is loaded, and each feature's `gateway`. Any other command or button
goes to a worker as a job.
"""

import functools
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

from recado_core import installed
from recado_core.feature import features
from recado_core.handlers import Answering, Command, Handlers
from recado_core.identity.access import Asker
from recado_core.mailbox.messages import Incoming, Origin, Quote
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text.markdown import Markdown

_GROUPS_ONLY = ("enable", "disable")
_COMMAND = re.compile(r"/(\w{1,32})(?:\s+(.*))?", re.DOTALL | re.ASCII)


class TypedCommand(NamedTuple):
    """A command, as it was typed."""

    name: str
    arguments: str

    @classmethod
    def parse(cls, said: str) -> Self | None:
        found = _COMMAND.fullmatch(said.strip())
        return cls(found[1].lower(), found[2] or "") if found else None


@dataclass
class Request(Answering):
    """A command or a tap, as a handler in the gateway is given it.

    `batch` also marks the event as seen, so what is added to it happens exactly once. If one of its
    guards fails, the handler is run again on what is then stored.
    """

    settings: Settings
    origin: Origin
    asker: Asker
    text: str  # what follows the command, or the button's kind
    batch: Batch
    quote: Quote | None = None

    @property
    def in_group(self) -> bool:
        return not self.origin.chat.private


# A button's handler returns a few words for whoever pressed it, or a message that it had held
# back, which is then answered as usual.
handles = Handlers()
# Each is shown every message, even a stranger's, and returns true if it has dealt with it.
before_admission: list[Callable[[Batch, Settings, Incoming], Awaitable[bool]]] = []
# Each may keep a message from the model, and returns true if it has.
intercepts: list[Callable[[Request, Incoming], Awaitable[bool]]] = []
# Each says whether a quoted text is a secret, which is then left out.
secret_quotes: list[Callable[[Request, str], Awaitable[bool]]] = []
# Each gives lines for /status in a private chat.
status_lines: list[Callable[[Request], Awaitable[list[Markdown]]]] = []


@functools.cache
def every_command() -> dict[str, Command]:
    """The gateway's own and the features', in the order of a menu."""
    list(installed.modules("recado_bot", "commands"))
    installed.of_every_feature("gateway")
    theirs = (command for feature in features() for command in feature.commands)
    found = {command.name: command for command in (*theirs, *handles.commands)}
    return dict(sorted(found.items(), key=lambda pair: pair[1].order))


def commands_for(role: Role, *, in_group: bool) -> list[str]:
    """What a menu should offer."""
    return [
        name
        for name, command in every_command().items()
        if command.is_for(role) and not (command.private_only if in_group else name in _GROUPS_ONLY)
    ]
