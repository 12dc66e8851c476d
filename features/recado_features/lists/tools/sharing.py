"""Sharing a list with a member, or with the household."""

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import audit
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.storage.records import Text
from recado_core.text.catalogue import label, text
from recado_features.household import addressing, door, members
from recado_features.lists import cards, editing, sharing
from recado_features.lists.data import (
    SHARED,
)
from recado_features.lists.describing import existing, is_called
from recado_features.lists.reach import Held
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Tool, ToolError, tool


class Sharing(addressing.ToSomeone):
    """They ask to share a list with another member."""

    list: Text = Field(description="its name as they give it")


async def _assess_share(ctx: ToolContext, one: Tool, name: str, person: str, stop: bool) -> Tool:
    held = await existing(ctx, name)
    held.items.require_unchanged(shared := held.list)
    if stop:
        return one
    if not (shared.untrusted or any(entry.untrusted for entry in shared.entries)):
        is_alone = (
            members.is_everyone(person) and ctx.asker.home and len(ctx.asker.home.people) == 1
        )
        for errand in [] if is_alone else await addressing.dictated_for(ctx, Sharing, person):
            if await is_called(ctx, held, errand.list):
                return one.as_dictated()
    return one.outward()


async def _plan_share(ctx: ToolContext, name: str, person: str, stop: bool) -> Question:
    if members.is_everyone(person):
        held = await existing(ctx, name)
        title = ctx.label("list_ask_household", name=held.name)
        return Question(title=title, detail="\n".join(entry.text for entry in held.list.entries))
    if not ctx.origin.chat.private:
        raise ToolError("a group's lists stay in the group. A person shares theirs in private.")
    held, to = await existing(ctx, name), (await addressing.for_call(ctx, person)).receiver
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
    held = await existing(ctx, name)
    if members.is_everyone(person):
        return await (_delete_shared if stop else _share_with_everyone)(ctx, held)
    if held.list.household:
        raise ToolError("it is the household's, so all its people have it, and no one else can.")
    way = await addressing.for_call(ctx, person)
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
        with addressing.refusals_explained():
            outcome = await way.send(was.name, job=SHARED.name, about=was.id)
        key = "list_shared" if outcome is door.Crossing.DELIVERED else "list_share_waits"
    if not held.owner:  # whoever leaves cannot let themselves back in
        editing.remember(ctx, was, changed)
    await cards.save(ctx, held, changed)
    items = cards.items_of(was)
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
