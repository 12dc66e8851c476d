"""Recurring tasks and reminders, changing or cancelling any, and the news digest."""

from recado_core import outbox
from recado_core.messages import Button
from recado_core.people import Role
from recado_core.schedules import digests
from recado_core.texts import text
from recado_core.transcript import Mark, Provenance
from recado_tools import scheduling
from recado_tools.context import ToolContext
from recado_tools.news import digest_setup
from recado_tools.tool import Colour, ToolError, tool


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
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
    """Change the news digest; with no arguments, read its settings. `time` is as 07:30. `days` is daily, weekdays or
    names. `topics` replaces them all, and may hold "Hacker News" and "trending repositories".
    `here` sends it to this chat from now on."""
    origin, asker = ctx.origin, ctx.asker
    wishes = digest_setup.Wishes(
        on,
        time or None,
        days or None,
        topics,
        tuple(add_feeds or ()),
        tuple(remove_feeds or ()),
        here,
    )
    if wishes == digest_setup.Wishes():
        digest = await digests.digest_for(ctx.store, origin, asker.person.zone(ctx.settings).key)
    else:
        marks = ctx.provenance.marks
        with scheduling.refusals_explained():
            digest = await digest_setup.change(
                ctx.resources, ctx.batch, origin, asker, wishes, marks
            )
        if Mark.UNTRUSTED in marks:
            lines = digest_setup.describe(digest, origin, asker)
            lines += ["", text("schedule_untrusted", origin.language)]
            buttons = [
                Button(label=ctx.label("digest_button_undo"), data="undo:"),
                Button(
                    label=ctx.label("schedule_button_remove"), data=f"schedule:delete:{digest.id}"
                ),
            ]
            outbox.reply(ctx.batch, origin, "\n".join(lines), buttons=[buttons])
        else:
            digest_setup.show(ctx.batch, digest, origin, asker)
    ctx.learned |= digest.provenance | Provenance(marks=frozenset([Mark.PRIVATE]))
    return "\n".join(digest_setup.describe(digest, origin, asker)).replace("\\", "")


@tool(Colour.GREEN, safe_to_repeat=True, role=Role.MEMBER, family="schedules")
async def send_digest(ctx: ToolContext) -> str:
    """Send a news digest now."""
    if not await digest_setup.send_now(ctx.batch, ctx.origin):
        raise ToolError("one is already being made.")
    return "Started. It will come by itself: say so in a few words, and do nothing more."
