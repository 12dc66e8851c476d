"""Declaring a tool: a typed async function, whose signature is its schema and its validator."""

import functools
import inspect
import typing
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from recado_core.errors import Problem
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


class ToolError(Problem):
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
class Traffic:
    """What a tool sends to the outside, and what comes back. Functions are given the arguments."""

    opens: Callable[..., Iterable[str]] | None = (
        None  # URLs. One that the model composed is outward
    )
    outward_if: Callable[..., bool] | None = None
    sends: Sequence[str] = ()  # the arguments that go to an outside service, such as a query
    clicks: bool = False  # it picks one of a page's links
    vouches: bool = False  # the URLs in its result count as found, and not as composed


@dataclass(frozen=True)
class Availability:
    """The turns to which a tool is offered."""

    everyday: bool = False  # its family need not be loaded first
    internal: bool = False  # only to tasks that ask for it by name
    for_research: bool = False  # also to specialists, who read strangers' pages
    schedules: bool = False  # it schedules or unschedules, so a scheduled task does not get it
    switched_on: Callable[[Settings], bool] = lambda _: True


@dataclass(frozen=True)
class Asking:
    """How a call is put to the person."""

    # Given the context and the arguments, it refuses a call that cannot work, or writes the card.
    plan: Planner | None = None
    # Given the language and the arguments, it words the call. By default the text `call_NAME` does.
    describe: Callable[..., str] | None = None
    # The arguments that say what a call is about, by default the first. A new call that agrees on
    # one of them takes the place of a call that waits on a card.
    subject: Sequence[str] = ()
    when_red: Callable[[Settings], bool] = lambda _: True  # false lets a red call go with no tap
    always: bool = False  # whatever stands or is set. The card says all, so no judge is called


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
    family: str | None
    effect: Effect = Effect.CHANGES
    traffic: Traffic = Traffic()
    offer: Availability = Availability()
    asking: Asking = Asking()
    dictated: Mapping[str, Any] | None = None  # set by `assess`: arguments in the person's words
    about: str = ""  # its family's line in the prompt
    assess: Callable[..., Awaitable["Tool"]] | None = None
    target: str = ""  # set by `assess`: what the arguments refer to, for the judge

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
        """Give the tool as a call that speaks in the person's name, which is theirs alone to give."""
        return replace(self, marks=self.marks | {Mark.OUTWARD, Mark.PRIVATE})

    def as_dictated(self, **arguments: Any) -> Self:
        """Give the tool as a call that the person dictated, with these arguments in place of the
        model's.
        """
        return replace(self, dictated=arguments)

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        parameters = _compact(self.arguments.model_json_schema())
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


def tool(
    colour: Colour,
    *,
    marks: Iterable[Mark] = (),
    role: Role = Role.GUEST,
    safe_to_repeat: bool = False,
    family: str | None = None,
    effect: Effect = Effect.CHANGES,
    changes_files: bool = False,
    traffic: Traffic = Traffic(),
    offer: Availability = Availability(),
    asking: Asking = Asking(),
    assess: Callable[..., Awaitable[Tool]] | None = None,
) -> Callable[[Function], Tool]:
    """Make a tool of `async def name(ctx, ...) -> str`. Its docstring is what the model reads.

    A tool with a `family` is offered to the model only once that family has been loaded. Where the
    risk depends on what is acted on, `assess(ctx, tool, **arguments)` gives the tool as it is for
    that call.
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
            marks=frozenset(marks),
            role=role,
            safe_to_repeat=safe_to_repeat,
            family=family,
            effect=effect,
            changes_files=changes_files,
            traffic=traffic,
            offer=replace(offer, everyday=offer.everyday or family is None),
            asking=replace(asking, subject=asking.subject or list(fields)[:1]),
            assess=assess,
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
        # An empty default says no more than that the argument is not required.
        if key != "title" and (value or key not in ("default", "additionalProperties"))
    }
