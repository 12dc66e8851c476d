"""Declaring a tool: a typed async function, whose signature is its schema and its validator."""

import functools
import inspect
import typing
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.transcript import Mark, ToolCall
from recado_tools.outcomes import Outcome

Function = Callable[..., Awaitable[Outcome]]
Planner = Callable[..., Awaitable[Question]]


class Colour(StrEnum):
    GREEN = "green"  # changes nothing that matters
    YELLOW = "yellow"  # changes something, within bounds
    RED = "red"  # could do anything


class Effect(Enum):
    READS = auto()  # it changes nothing, so such calls run side by side
    STEPS = auto()  # one move on a page, which depends on how the last move left it
    CHANGES = auto()
    ADDS = auto()  # each call makes or sends one more, so a repeat would do it twice


class ToolError(Exception):
    """A call cannot be carried out. The model reads the message, so it says what to do instead."""


class InDoubt(ToolError):
    """A call broke off, and may have had its effect."""


class Pending(Exception):
    """Raised by a tool that waits for other work. Its batch is committed and the turn parks.

    Whatever it waits for posts the turn's `Resume`, and the tool is then called again.
    """

    def __init__(self, what: str) -> None:
        self.what = what


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Function
    arguments: type[BaseModel]
    colour: Colour
    safe_to_repeat: bool
    marks: frozenset[Mark]
    role: Role  # the least that may call it; an owner's tools work only in private
    changes_files: bool
    plan: Planner | None
    family: str | None
    opens: Callable[..., Iterable[str]] | None
    outward_if: Callable[..., bool] | None
    vouches: bool
    effect: Effect = Effect.CHANGES
    everyday: bool = False
    subject: tuple[str, ...] = ()
    sends: tuple[str, ...] = ()
    clicks: bool = False
    dictated: Mapping[str, Any] | None = None  # set by `assess`: arguments in the person's words
    internal: bool = False  # only for tasks that ask for it by name
    about: str = ""  # its family's line in the prompt
    assess: Callable[..., Awaitable["Tool"]] | None = None
    target: str = ""  # set by `assess`: what the arguments refer to, for the judge
    for_research: bool = False
    schedules: bool = False
    switched_on: Callable[[Settings], bool] = lambda _: True
    asks: Callable[[Settings], bool] = lambda _: True
    describe: Callable[..., str] | None = None
    always_asks: bool = False

    @property
    def changes_something(self) -> bool:
        return self.effect in (Effect.CHANGES, Effect.ADDS)

    def parse(self, call: ToolCall) -> dict[str, Any] | None:
        """Read a call's arguments, with their defaults. None if they are not valid."""
        try:
            return dict(self.arguments.model_validate_json(call.arguments or "{}"))
        except ValidationError:
            return None

    def outward(self) -> Self:
        """As a call that speaks in the person's name, which is theirs alone to give."""
        return replace(self, marks=self.marks | {Mark.OUTWARD, Mark.PRIVATE})

    def as_dictated(self, **arguments: Any) -> Self:
        """As a call that the person dictated, with these arguments in place of the model's."""
        return replace(self, dictated=arguments)

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        parameters = _compact(self.arguments.model_json_schema())
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


def tool(
    colour: Colour,
    *,
    effect: Effect = Effect.CHANGES,
    everyday: bool = False,
    subject: Sequence[str] = (),
    safe_to_repeat: bool = False,
    marks: Iterable[Mark] = (),
    role: Role = Role.GUEST,
    changes_files: bool = False,
    plan: Planner | None = None,
    family: str | None = None,
    opens: Callable[..., Iterable[str]] | None = None,
    outward_if: Callable[..., bool] | None = None,
    sends: Sequence[str] = (),
    clicks: bool = False,
    vouches: bool = False,
    internal: bool = False,
    assess: Callable[..., Awaitable[Tool]] | None = None,
    for_research: bool = False,
    schedules: bool = False,
    switched_on: Callable[[Settings], bool] = lambda _: True,
    asks: Callable[[Settings], bool] = lambda _: True,
    describe: Callable[..., str] | None = None,
    always_asks: bool = False,
) -> Callable[[Function], Tool]:
    """Make a tool of `async def name(ctx, ...) -> str`. Its docstring is what the model reads.

    `plan` takes the same arguments. It refuses a call that cannot work, before anyone is asked,
    and otherwise says what the approval card shows.

    A tool with a `family` is offered to the model only once that family has been loaded, unless
    it is an `everyday` one.

    `subject` names the arguments that say what a call is about, by default the first. A new call
    that agrees on one of them takes the place of a call that waits on a card.

    A call is outward if the tool has that mark; if `outward_if(**arguments)` is true; or if
    `opens(**arguments)` gives a URL that the model composed. The URLs in the result of a tool that
    `vouches`, such as a search, count as found and not as composed.

    `sends` names the arguments that go to an outside service, such as a query. A tool that `clicks`
    picks one of a page's links. The person is shown both, if private data could have gone along.

    Where the risk depends on what is acted on, `assess(ctx, tool, **arguments)` gives the tool as
    it is for that call.

    Research's specialists, who read strangers' pages, get only the tools that are `for_research`.
    A scheduled task gets none that `schedules` or unschedules something. A red tool waits for a
    tap unless the settings make `asks` false. One that `always_asks` waits for a tap on the card
    that its `plan` wrote, whatever stands or is set. That card says all, so no judge is called.

    A person is shown the text `call_NAME`, whose blanks are the arguments, or what
    `describe(language, **arguments)` gives.
    """

    def declare(function: Function) -> Tool:
        hints = typing.get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default)
            for p in list(inspect.signature(function).parameters.values())[1:]
        }
        config = ConfigDict(extra="forbid", defer_build=True)
        return Tool(
            name=function.__name__,
            description=" ".join((function.__doc__ or "").split()),
            function=function,
            arguments=create_model(function.__name__, __config__=config, **fields),
            colour=colour,
            effect=effect,
            everyday=everyday or family is None,
            subject=tuple(subject or list(fields)[:1]),
            safe_to_repeat=safe_to_repeat,
            marks=frozenset(marks),
            role=role,
            changes_files=changes_files,
            plan=plan,
            family=family,
            opens=opens,
            outward_if=outward_if,
            sends=tuple(sends),
            clicks=clicks,
            vouches=vouches,
            internal=internal,
            assess=assess,
            for_research=for_research,
            schedules=schedules,
            switched_on=switched_on,
            asks=asks,
            describe=describe,
            always_asks=always_asks,
        )

    return declare


def _compact(schema: Any) -> Any:
    """Drop what the model does not need. Every character is paid for on every call."""
    if isinstance(schema, list):
        return [_compact(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {k: _compact(v) for k, v in value.items()} if key == "properties" else _compact(value)
        for key, value in schema.items()
        if key != "title" and (key, value) != ("additionalProperties", False)
    }
