"""Keeping who is who in a household, and telling the model."""

from typing import Annotated, Any

from pydantic import Field

from recado_core.identity import households
from recado_core.identity.access import Asker
from recado_core.identity.households import Resident
from recado_core.mailbox.messages import Origin
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import FALLBACK, label, text
from recado_features.household import home, members, naming
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Colour, Tool, ToolError, tool
from recado_workers.runtime import hooks
from recado_workers.runtime.services import LockedConversation

_Names = Annotated[list[Annotated[str, Field(max_length=naming.LONGEST_NAME)]], Field(max_length=8)]


@hooks.briefing_lines.append
async def who_is_who(locked: LockedConversation, origin: Origin, asker: Asker) -> list[str]:
    if asker.home:
        place = "" if origin.chat.private else " This is its home group."
        return [f"Their household: {'; '.join(naming.roster(asker.home, FALLBACK))}.{place}"]
    if not origin.chat.private and await households.of_group(locked.store, origin.audience):
        return ["They have not joined this group's household, so you have none of its things."]
    return []


async def _assess(ctx: ToolContext, one: Tool, name: str, also_called: list[str], **_: Any) -> Tool:
    """These names go unmarked into everyone's prompt, and say where messages go."""
    everyone = naming.everyone(ctx.asker.home) if ctx.asker.home else []
    known = {word for pair in everyone for word in (naming.name_of(*pair), *pair[0].also_called)}
    return one.outward() if any(map(ctx.is_foreign, {name, *also_called} - known)) else one


async def _plan(ctx: ToolContext, name: str, also_called: list[str], **_: Any) -> Question:
    return Question(
        title=ctx.label("household_call_name", name=name) + "?",
        detail=f"{name}: {', '.join(also_called) or '—'}",
    )


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="messages",
    assess=_assess,
    asking=Asking(
        plan=_plan,
        describe=lambda language, name, **_: label("household_call_name", language, name=name),
    ),
)
async def name_person(
    ctx: ToolContext, name: str, also_called: _Names, has_no_account: bool = False
) -> Done:
    """Set all that one of the household is also called, such as ["mom", "Tom's wife"]. Give "the
    kids" to each child. `has_no_account` adds someone who never writes, such as a toddler."""
    if (mine := ctx.asker.home) is None:
        raise ToolError("they have no household here. They can start one with /household.")
    names = tuple(dict.fromkeys(naming.clean(one) for one in also_called if one.strip()))
    if any(map(members.is_everyone, names)) or not name.strip():
        raise ToolError("give a name, and no nickname that means everyone.")
    old: Resident | None = None
    if has_no_account and not naming.called(mine, name):
        if len(mine.household.residents) >= home.MOST_RESIDENTS:
            raise ToolError(f"a household has up to {home.MOST_RESIDENTS} people.")
        new, shown = Resident(name=naming.clean(name), also_called=names), naming.clean(name)
    else:
        try:
            old, person = naming.find(mine, name)
        except naming.NotOfTheHousehold as error:
            raise ToolError(f"{error} Someone with an account joins by /household.") from None
        new, shown = old.but(also_called=names), naming.name_of(old, person)
    naming.change(ctx, mine.household, old, new, shown)
    key = "household_named" if old or names else "household_added_without_account"
    said = text(key, ctx.origin.language, name=shown, names=", ".join(names) or "—")
    return Done("Saved.", Receipt(text=said, buttons=(undo.button(ctx.origin),)))
