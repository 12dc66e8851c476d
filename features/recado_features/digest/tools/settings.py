"""Changing and sending the digest."""

from recado_core.identity.people import Role
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button
from recado_core.text.catalogue import text
from recado_core.transcript import Mark, Provenance
from recado_features.digest import data, setup
from recado_tools import scheduling
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, ToolError, tool


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
    schedules=True,
    opens=lambda add_feeds, **_: add_feeds or (),
)
async def set_digest(
    ctx: ToolContext,
    on: bool | None = None,
    time: str | None = None,
    days: str | None = None,
    topics: list[str] | None = None,
    add_feeds: list[str] | None = None,
    remove_feeds: list[str] | None = None,
    here: bool = False,
) -> str:
    """Change the news digest; with no arguments, read its settings. `time` is as 07:30.
    `days` is daily, weekdays or
    names. `topics` replaces them all, and may hold "Hacker News" and "trending repositories".
    `here` sends it to this chat from now on."""
    origin, asker = ctx.origin, ctx.asker
    wishes = setup.Wishes(
        on,
        time or None,
        days or None,
        topics,
        tuple(add_feeds or ()),
        tuple(remove_feeds or ()),
        here,
    )
    if wishes == setup.Wishes():
        digest = await data.digest_for(ctx.store, origin, asker.person.zone(ctx.settings).key)
    else:
        marks = ctx.provenance.marks
        with scheduling.refusals_explained():
            digest = await setup.change(ctx.resources, ctx.batch, origin, asker, wishes, marks)
        if Mark.UNTRUSTED in marks:
            lines = setup.describe(digest, origin, asker)
            lines += ["", text("schedule_untrusted", origin.language)]
            buttons = [
                Button(label=ctx.label("digest_button_undo"), data="undo:"),
                Button(
                    label=ctx.label("schedule_button_remove"), data=f"schedule:delete:{digest.id}"
                ),
            ]
            outbox.reply(ctx.batch, origin, "\n".join(lines), buttons=[buttons])
        else:
            setup.show(ctx.batch, digest, origin, asker)
    ctx.learned |= digest.provenance | Provenance(marks=frozenset([Mark.PRIVATE]))
    return "\n".join(setup.describe(digest, origin, asker)).replace("\\", "")


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="schedules", schedules=True)
async def send_digest(ctx: ToolContext) -> str:
    """Send a news digest now."""
    if not await setup.send_now(ctx.batch, ctx.origin):
        raise ToolError("one is already being made.")
    return "Started. It will come by itself: say so in a few words, and do nothing more."
