"""Commands, buttons and jobs: how each is declared, and how it finds its handler."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from recado_core.identity.access import Asker
from recado_core.identity.ids import ConversationId
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Origin
from recado_core.mailbox.taps import Tap
from recado_core.people import Role
from recado_core.storage.records import Value
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import text

A = TypeVar("A", bound=Value)
F = TypeVar("F", bound=Callable[..., Awaitable[Any]])


@dataclass(frozen=True)
class Command:
    """The text `command_NAME` describes it. Menus are sorted by `order`."""

    name: str
    role: Role  # the least that may use it
    order: int = 500
    private_only: bool = False

    def is_for(self, role: Role) -> bool:
        ranks = list(Role)
        return ranks.index(role) <= ranks.index(self.role)


@dataclass(frozen=True)
class Pressed:
    """A button whose data is `kind:rest`, where the rest is one text. Any other is a `Tap`."""

    kind: str


class NoArguments(Value):
    pass


@dataclass(frozen=True)
class JobType(Generic[A]):
    """A kind of job.

    Its name and its arguments are stored, so a later release must still read them.
    """

    name: str
    arguments: type[A]
    speaks: bool = False  # it sends something, so one that a backup brings back is not run unasked
    shown_as: str | None = None  # a text's key, for long work that /status lists and /stop ends

    def job(self, origin: Origin, arguments: A, text: str = "") -> inbox.Job:
        data = arguments.model_dump(mode="json")
        return inbox.Job(name=self.name, origin=origin, text=text, data=data)

    def post(
        self, batch: Batch, to: ConversationId, origin: Origin, arguments: A, text: str = ""
    ) -> None:
        inbox.post(batch, to, self.job(origin, arguments, text))


class Answering:
    """What a handler is given has these, whether it runs in the gateway or in a worker."""

    origin: Origin
    asker: Asker
    batch: Batch

    @property
    def store(self) -> Store:
        return self.batch.store

    def say(self, key: str, /, **values: object) -> None:
        self.reply(text(key, self.origin.language, **values))

    def reply(self, markdown: str, **fields: Any) -> None:
        outbox.reply(self.batch, self.origin, markdown, **fields)


class Handlers:
    """Use it as a decorator. A job's handler also gets its arguments, and a button's its `Tap`."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self._by_name: dict[str, tuple[Callable[..., Awaitable[Any]], type[Value] | None]] = {}

    def __call__(self, handled: Command | Pressed | type[Tap] | JobType[Any]) -> Callable[[F], F]:
        def register(handler: F) -> F:
            match handled:
                case Command():
                    self.commands.append(handled)
                    self._by_name[f"command.{handled.name}"] = handler, None
                case Pressed():
                    self._by_name[f"button.{handled.kind}"] = handler, None
                case JobType():
                    self._by_name[handled.name] = handler, handled.arguments
                case _:
                    self._by_name[f"button.{handled.kind}"] = handler, handled
            return handler

        return register

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    async def run(self, name: str, ctx: Answering, said: str, data: object = None) -> Any:
        """Call a handler. `said` follows a button's kind, and `data` holds a job's arguments."""
        handler, arguments = self._by_name[name]
        if arguments is None:
            return await handler(ctx)
        if not issubclass(arguments, Tap):
            return await handler(ctx, arguments.model_validate(data))
        try:
            tap = arguments.parse(said)
        except ValidationError:
            return ctx.say("button_outdated")
        return await handler(ctx, tap)
