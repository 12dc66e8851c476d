"""Reading and changing lists."""

import contextlib
import json
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from recado_core.identity import households
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.approvals import Question
from recado_core.schedules.recurrence import parse_day
from recado_core.storage.collection import Full
from recado_core.storage.records import Text
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_features.lists import cards, editing, sharing
from recado_features.lists.data import (
    LISTS,
    LONGEST_ENTRY,
    LONGEST_NAME,
    MOST_ENTRIES,
    Checklist,
    key_of,
)
from recado_features.lists.describing import described, every_list, existing, is_called
from recado_features.lists.editing import Edit
from recado_features.lists.reach import Held, Lists, is_usual
from recado_features.schedules import scheduling
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Effect, Tool, ToolError, tool

_CONFIRMED_CHARS = 600


def _listed(given: object) -> object:
    """Small models send one item bare, the list as a string, or null."""
    if isinstance(given, str):
        return json.loads(given) if given.startswith('["') or given == "[]" else [given]
    return [] if given is None else given


Words = Annotated[Sequence[str], BeforeValidator(_listed)]


class DictatedItems(Errand):
    """Items that they ask to have put on one list, or say that they need."""

    list: Text = Field(description='its name as they give it, or else "shopping" or "todo"')
    items: tuple[Text, ...] = Field(description="each item, in their words")


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    family="lists",
    effect=Effect.READS,
    offer=Availability(everyday=True),
    asking=Asking(
        describe=lambda language, name: label(
            "list_call_show" if name else "list_call_all", language, name=name
        )
    ),
)
async def show_list(ctx: ToolContext, name: str = "") -> str:
    """Read a list, or with no name all of them. /lists shows the person one with buttons."""
    held = await ctx.data(Lists).named(name) if name.strip() else None
    return described(ctx, held) if held else await every_list(ctx)


async def _assess_edit(ctx: ToolContext, one: Tool, name: str, add: Words, **_: Any) -> Tool:
    """What is added to a shared list leaves for another person, as a message does."""
    held = await ctx.data(Lists).named(name)
    will_be_shared = held.list.is_shared if held else _makes_shared_lists(ctx)
    if not (add and will_be_shared):
        return one
    if held:
        held.items.require_unchanged(held.list)
    if ctx.has_read_others:
        with contextlib.suppress(Unread):  # then it asks
            errands = await ctx.dictation.errands(DictatedItems, {})
            meant = [
                errand
                for errand in errands
                if (
                    await is_called(ctx, held, errand.list)
                    if held
                    else key_of(errand.list) == key_of(name)
                )
            ]
            if dictated := ctx.dictation.take(meant, like=" ".join([name, *add])):
                return one.as_dictated(add=list(dictated.items))
    return one.outward()


def _makes_shared_lists(ctx: ToolContext) -> bool:
    return ctx.asker.home is not None and not ctx.origin.chat.private


def _describe_edit(
    language: str, name: str, add: Words, done: Words, remove: Words, **_: Any
) -> str:
    given = [verb for verb, items in {"add": add, "tick": done, "remove": remove}.items() if items]
    return label(
        f"list_call_{given[0]}" if len(given) == 1 else "list_call_edit", language, name=name
    )


async def _plan_edit(ctx: ToolContext, name: str, add: Words, **_: Any) -> Question:
    title = ctx.label("list_ask_add", name=shorten(name, LONGEST_NAME))
    return Question(title=title, detail="\n".join(add))


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    family="lists",
    assess=_assess_edit,
    offer=Availability(everyday=True),
    asking=Asking(plan=_plan_edit, describe=_describe_edit),
)
async def edit_list(
    ctx: ToolContext,
    name: str,
    add: Words = (),
    done: Words = (),
    remove: Words = (),
    due: str = "",
    clear: bool = False,
) -> Done:
    """Add, tick off or remove items of a list, such as shopping or to-do, with no need to read it
    first. Its first item makes it. `due` is a date for those in `add`. `clear` empties it first."""
    new = [" ".join(item.split()) for item in add if item.strip()]
    if not (new or done or remove or clear):
        raise ToolError("give add, done, remove or clear.")
    if max(map(len, (add, done, remove))) > MOST_ENTRIES or any(
        len(i) > LONGEST_ENTRY for i in new
    ):
        raise ToolError(f"a list has up to {MOST_ENTRIES} items of {LONGEST_ENTRY} characters.")
    with scheduling.refusals_explained():
        day = parse_day(due) if due.strip() else None
    held = await (_existing_or_new if new else existing)(ctx, name)
    edit = Edit(list(held.list.entries))
    if clear:
        edit.entries, edit.removed = [], edit.entries
    for item in remove:
        edit.remove(item)
    for item in new:
        edit.add(
            item,
            ctx.origin.account,
            day,
            untrusted=not ctx.dictation.taken and ctx.is_foreign(item),
        )
    for item in done:
        edit.tick(item)
    if len(edit.entries) > max(MOST_ENTRIES, len(held.list.entries)):
        raise Full(f"a list has up to {MOST_ENTRIES} items. Remove some first.")
    changed = held.list.but(entries=tuple(edit.entries))
    if editing.takes_from_others(ctx.asker, held.list, changed):
        raise ToolError("a guest can change only the items that they added. Nothing was changed.")
    result = f"Done, with {len(changed.open)} left."
    if edit.unclear:
        now = described(ctx, Held(changed, held.items, held.name))
        result = (
            f"No item reads: {', '.join(edit.unclear)}. If they mean one of these, give its exact "
            f"words.\n{now}"
        )
        if not (edit.added or edit.ticked or edit.removed):
            raise ToolError(result)
        result = f"Only the rest is done. {result}"
    editing.remember(ctx, held.list, changed)
    await cards.save(ctx, held, changed)
    return Done(result, await _receipt(ctx, held.name, edit, changed))


async def _existing_or_new(ctx: ToolContext, name: str) -> Held:
    if held := await ctx.data(Lists).named(name):
        return held
    shared = ctx.data(Lists).of_the_household if _makes_shared_lists(ctx) else None
    name, items = " ".join(name.split()), shared or ctx.data(LISTS)
    if not 0 < len(name) <= LONGEST_NAME:
        raise ToolError(f"a list's name has between 1 and {LONGEST_NAME} characters.")
    # The count is guarded from here on, so of two calls that make one list, the second adds to it.
    await items.make_room(1)
    if held := await ctx.data(Lists).named(name):
        return held
    foreign = ctx.is_foreign(name) and not is_usual(name)
    new = Checklist(name=name, account=ctx.origin.account, untrusted=foreign)
    return Held(new.but(household=items.audience) if shared else new, items, name)


async def _receipt(ctx: ToolContext, name: str, edit: Edit, changed: Checklist) -> Receipt:
    language, zone = ctx.origin.language, ctx.asker.person.zone(ctx.settings).key
    heading = "list_left_shared" if changed.members else "list_left"
    lines = [text(heading, language, name=name[:1].upper() + name[1:], count=len(changed.open))]
    for key, entries in (("added", edit.added), ("ticked", edit.ticked), ("removed", edit.removed)):
        if items := ", ".join(cards.with_due(entry, zone, language) for entry in entries):
            lines.append(text(f"list_{key}", language, items=shorten(items, _CONFIRMED_CHARS)))
    if edit.unclear:
        lines.append(
            text(
                "list_not_there", language, items=shorten(", ".join(edit.unclear), _CONFIRMED_CHARS)
            )
        )
    buttons = [cards.open_button(changed, language)] if changed.entries else []
    if changed.household:
        lines.append(text("list_for_household", language))
    elif ctx.asker.home and ctx.origin.chat.private and not changed.members:
        lines.append(text("list_for_you", language))
        buttons += [sharing.button(changed, language)] if edit.added else []
    elif not ctx.origin.chat.private and await households.of_group(ctx.store, ctx.origin.audience):
        lines.append(text("list_only_this_group", language))
    return Receipt(text="\n".join(lines), buttons=tuple(buttons), about=name)
