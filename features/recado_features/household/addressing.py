"""Finding whom a tool's call is for, and whether the person dictated that."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import Field

from recado_core.storage.records import Text
from recado_core.text.catalogue import FALLBACK
from recado_core.transcript import Mark, Provenance
from recado_features.household import members, naming
from recado_features.household.door import Door, DoorClosed
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.tool import ToolError


@contextlib.contextmanager
def refusals_explained() -> Iterator[None]:
    try:
        yield
    except DoorClosed as refusal:
        raise ToolError(str(refusal)) from None


async def for_call(ctx: ToolContext, name: str) -> Door:
    """Find the door from whoever asked, to the member of that name. Raises `ToolError`."""
    with _asked_about(ctx):
        return await Door.to_name(ctx.batch, ctx.settings, ctx.origin, name)


async def all_for_call(ctx: ToolContext, name: str) -> list[Door]:
    """Find the doors from whoever asked, to all whom a name means. Raises `ToolError`."""
    with _asked_about(ctx):
        return await Door.to_all(ctx.batch, ctx.settings, ctx.origin, name)


@contextlib.contextmanager
def _asked_about(ctx: ToolContext) -> Iterator[None]:
    try:
        yield
    except DoorClosed as refusal:
        if refusal.key == "door_which":  # it lists names, and people choose their own
            ctx.learned |= Provenance(marks=frozenset([Mark.UNTRUSTED]))
        raise ToolError(f"{refusal} Ask the person, and do not guess.") from None


E = TypeVar("E", bound="ToSomeone")


class ToSomeone(Errand):
    """An errand that concerns another member."""

    person: Text = Field(description='their name among the members, a nickname, or "everyone"')


async def dictated_for(ctx: ToolContext, kind: type[E], name: str) -> list[E]:
    """List the errands of a kind that the asker dictated for those whom a name means.

    There is none unless others' text is in view, since only then does a call need one.
    """

    async def means_them(person: str) -> bool:
        try:
            found = await Door.to_all(ctx.batch, ctx.settings, ctx.origin, person)
        except DoorClosed:
            return False
        return {way.receiver.account for way in ways} <= {way.receiver.account for way in found}

    if not ctx.has_read_others:
        return []
    ways, known = await all_for_call(ctx, name), await members.everyone(ctx.store, ctx.settings)
    given: dict[str, Any] = {"members": [one.name for one in known if one != ways[0].sender]}
    if ctx.asker.home:
        given["household"] = naming.roster(ctx.asker.home, FALLBACK)
    try:
        errands = await ctx.dictation.errands(kind, given)
    except Unread:
        return []  # so it waits for a tap
    names = ", ".join(way.receiver.name for way in ways)
    # One errand for everyone may be carried out by a call for each, so each takes its own copy.
    return [one.but(person=names) for one in errands if await means_them(one.person)]
