"""Reading, changing and sharing lists."""

import contextlib
import json
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import audit
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.schedules.recurrence import parse_day
from recado_core.storage.collection import Full
from recado_core.storage.records import Text
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_features.household import door, members
from recado_features.lists import cards, editing, sharing
from recado_features.lists.data import (
    LISTS,
    LONGEST_ENTRY,
    LONGEST_NAME,
    MOST_ENTRIES,
    SHARED,
    Checklist,
    key_of,
)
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


class Sharing(door.ToSomeone):
    """They ask to share a list with another member."""

    list: Text = Field(description="its name as they give it")


def _described(ctx: ToolContext, held: Held) -> str:
    """Describe a list for the model. What others wrote is untrusted."""
    one = held.list
    marks = {Mark.PRIVATE, Mark.UNTRUSTED} if _is_foreign(ctx, one) else {Mark.PRIVATE}
    ctx.learned |= Provenance(marks=frozenset(marks))
    lines = [
        f"- [{'x' if e.done_at else ' '}] {e.text}"
        + (f" (due {e.due:%a %Y-%m-%d})" if e.due else "")
        for e in one.entries
    ]
    whose = " (the household's)" if one.household else " (shared)" if one.members else ""
    return "\n".join([f"{held.name}{whose}:", *(lines or ["(empty)"])])


def _is_foreign(ctx: ToolContext, one: Checklist) -> bool:
    """What someone added while in the household stays trusted once they have left."""
    authors = {entry.by for entry in one.entries if entry.adopted or not one.household}
    authors |= set() if is_usual(one.name) and one.household else {one.account}
    is_marked = one.untrusted or any(entry.untrusted for entry in one.entries)
    return is_marked or not authors <= ctx.asker.trusts


async def _existing(ctx: ToolContext, name: str) -> Held:
    if held := await ctx.data(Lists).named(name):
        return held
    raise ToolError(f"there is no list of that name. {await _every(ctx)}")


async def _every(ctx: ToolContext) -> str:
    found = [_described(ctx, held) for held in await ctx.data(Lists).all()]
    return "These are all the lists here:\n" + "\n".join(found) if found else "There are no lists."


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
    return _described(ctx, held) if held else await _every(ctx)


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
                    await _is_called(ctx, held, errand.list)
                    if held
                    else key_of(errand.list) == key_of(name)
                )
            ]
            if dictated := ctx.dictation.take(meant, like=" ".join([name, *add])):
                return one.as_dictated(add=list(dictated.items))
    return one.outward()


def _makes_shared_lists(ctx: ToolContext) -> bool:
    return ctx.asker.home is not None and not ctx.origin.chat.private


async def _is_called(ctx: ToolContext, held: Held, name: str) -> bool:
    named = await ctx.data(Lists).named(name)
    return named is not None and named.list.id == held.list.id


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
    held = await (_existing_or_new if new else _existing)(ctx, name)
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
        now = _described(ctx, Held(changed, held.items, held.name))
        result = (
            f"No item reads: {', '.join(edit.unclear)}. If they mean one of these, give its exact "
            f"words.\n{now}"
        )
        if not (edit.added or edit.ticked or edit.removed):
            raise ToolError(result)
        result = f"Only the rest is done. {result}"
    editing.remember(ctx, held.list, changed)
    await cards.save(ctx, held, changed)
    return Done(result, _receipt(ctx, held.name, edit, changed))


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


def _receipt(ctx: ToolContext, name: str, edit: Edit, changed: Checklist) -> Receipt:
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
    return Receipt(text="\n".join(lines), buttons=tuple(buttons), about=name)


async def _assess_share(ctx: ToolContext, one: Tool, name: str, person: str, stop: bool) -> Tool:
    held = await _existing(ctx, name)
    held.items.require_unchanged(shared := held.list)
    if stop:
        return one
    if not (shared.untrusted or any(entry.untrusted for entry in shared.entries)):
        is_alone = (
            members.is_everyone(person) and ctx.asker.home and len(ctx.asker.home.people) == 1
        )
        for errand in [] if is_alone else await door.dictated_for(ctx, Sharing, person):
            if await _is_called(ctx, held, errand.list):
                return one.as_dictated()
    return one.outward()


async def _plan_share(ctx: ToolContext, name: str, person: str, stop: bool) -> Question:
    if members.is_everyone(person):
        held = await _existing(ctx, name)
        title = ctx.label("list_ask_household", name=held.name)
        return Question(title=title, detail="\n".join(entry.text for entry in held.list.entries))
    if not ctx.origin.chat.private:
        raise ToolError("a group's lists stay in the group. A person shares theirs in private.")
    held, to = await _existing(ctx, name), (await door.for_call(ctx, person)).receiver
    title = ctx.label("list_ask_share", name=held.name, person=to.name)
    return Question(title=title, detail="\n".join(entry.text for entry in held.list.entries))


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="lists",
    assess=_assess_share,
    offer=Availability(everyday=True),
    asking=Asking(
        plan=_plan_share,
        describe=lambda language, name, person, stop: label(
            "list_call_stop" if stop else "list_call_share", language, name=name, person=person
        ),
    ),
)
async def share_list(ctx: ToolContext, name: str, person: str, stop: bool = False) -> Done:
    """Let a member or "everyone" see and change a list. `stop` ends that, or leaves theirs."""
    held = await _existing(ctx, name)
    if members.is_everyone(person):
        return await (_delete_shared if stop else _share_with_everyone)(ctx, held)
    if held.list.household:
        raise ToolError("it is the household's, so all its people have it, and no one else can.")
    way = await door.for_call(ctx, person)
    was, language = held.list, ctx.origin.language
    if held.owner and not stop:
        raise ToolError("only its owner can share it.")
    leaving = (way.sender if held.owner else way.receiver).person.accounts
    changed = was.but(members=tuple(one for one in was.members if one not in leaving))
    if stop:
        if changed == was:
            raise ToolError("it is not shared with them.")
        key = "list_you_left" if held.owner else "list_unshared"
        audit.note(
            ctx.batch, ctx.origin, "door", "list no longer shared", f"{leaving[0]}\n{was.name}"
        )
    else:
        changed = was if changed != was else was.but(members=(*was.members, way.receiver.account))
        with door.refusals_explained():
            outcome = await way.send(was.name, job=SHARED.name, about=was.id)
        key = "list_shared" if outcome is door.Crossing.DELIVERED else "list_share_waits"
    if not held.owner:  # whoever leaves cannot let themselves back in
        editing.remember(ctx, was, changed)
    await cards.save(ctx, held, changed)
    items = shorten(", ".join(entry.text for entry in was.entries), _CONFIRMED_CHARS)
    return Done(
        "Done.",
        Receipt(text=text(key, language, name=held.name, person=way.receiver.name, items=items)),
    )


async def _share_with_everyone(ctx: ToolContext, held: Held) -> Done:
    try:
        shared = await sharing.give_to_the_household(ctx, held)
    except sharing.NotShareable as error:
        raise ToolError(str(error)) from None
    language = ctx.origin.language
    said = text("list_now_household", language, name=shared.name, items=cards.items_of(shared))
    return Done("Done.", Receipt(text=said, buttons=(cards.open_button(shared, language),)))


async def _delete_shared(ctx: ToolContext, held: Held) -> Done:
    if not held.list.household or held.list.open:
        raise ToolError("only a household's list with nothing left on it can be taken from it.")
    gone = held.list.but(entries=(), household=None)
    editing.remember(ctx, held.list, gone)
    await cards.save(ctx, held, gone)
    return Done("Done.", Receipt(text=text("list_deleted", ctx.origin.language, name=held.name)))
