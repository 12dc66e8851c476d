"""Finding a list for a tool, and describing it to the model."""

from recado_core.transcript import Mark, Provenance
from recado_features.lists.data import (
    Checklist,
)
from recado_features.lists.reach import Held, Lists, is_usual
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError


def described(ctx: ToolContext, held: Held) -> str:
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


async def existing(ctx: ToolContext, name: str) -> Held:
    if held := await ctx.data(Lists).named(name):
        return held
    raise ToolError(f"there is no list of that name. {await every_list(ctx)}")


async def every_list(ctx: ToolContext) -> str:
    found = [described(ctx, held) for held in await ctx.data(Lists).all()]
    return "These are all the lists here:\n" + "\n".join(found) if found else "There are no lists."


async def is_called(ctx: ToolContext, held: Held, name: str) -> bool:
    named = await ctx.data(Lists).named(name)
    return named is not None and named.list.id == held.list.id
