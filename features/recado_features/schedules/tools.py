"""Listing and changing what is scheduled."""

from typing import Literal

from recado_core.mailbox import outbox
from recado_core.schedules import changes, wording
from recado_core.schedules.declared import Schedules
from recado_core.text.catalogue import text as catalogue_text
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, ToolError, tool


@tool(Colour.GREEN, safe_to_repeat=True, family="schedules", schedules=True)
async def list_schedules(ctx: ToolContext) -> str:
    """List the reminders, tasks and digest here, with their ids."""
    lines = []
    for one in await ctx.data(Schedules).all():
        ctx.learned |= one.provenance | Provenance(marks=frozenset([Mark.PRIVATE]))
        if one.origin.account not in ctx.asker.person.accounts:
            ctx.learned |= Provenance(marks=frozenset([Mark.UNTRUSTED]))
        what = shorten(one.text, 500) or ", ".join((*one.topics, *one.feeds))
        lines.append(f"{one.id} ({one.kind}, {wording.when(one, 'en')}): {what}")
    return "\n".join(lines) or "Nothing is scheduled here."


@tool(Colour.GREEN, safe_to_repeat=True, family="schedules", schedules=True)
async def change_schedule(
    ctx: ToolContext, id: str, action: Literal["pause", "resume", "run", "delete"]
) -> str:
    """Act on one from list_schedules. To move or reword it, delete it and make another."""
    schedule, origin = await ctx.data(Schedules).get(id.strip()), ctx.origin
    if schedule is None:
        raise ToolError("nothing here has that id. Use list_schedules.")
    if not schedule.may_be_changed_by(ctx.asker):
        raise ToolError("only the person who scheduled it, or an owner, can change it.")
    name = shorten(wording.title(schedule, origin.language), 200)
    if action == "run":
        if not await changes.run_now(ctx.batch, schedule, origin):
            raise ToolError("its last run has not ended.")
        return "Started. Its message will come by itself."
    if action == "delete":
        changes.delete(ctx.batch, schedule, origin)
        notice = catalogue_text("schedule_removed", origin.language, name=name)
    else:
        change = changes.pause if action == "pause" else changes.resume
        when = wording.when(change(ctx.batch, schedule, origin), origin.language)
        notice = catalogue_text("schedule_changed", origin.language, name=name, when=when)
    if Mark.UNTRUSTED in ctx.provenance.marks:  # a page must not do this unseen
        outbox.reply(ctx.batch, origin, notice)
    return "Done."
