"""Changing and sending the digest."""

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_core.transcript import Mark, Provenance
from recado_features.digest import data, preferences
from recado_features.schedules import scheduling
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, ToolError, Traffic, tool


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
    traffic=Traffic(opens=lambda add_feeds, **_: add_feeds or ()),
    offer=Availability(schedules=True),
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
    add_sections: list[str] | None = None,
    remove_sections: list[str] | None = None,
    town: str | None = None,
) -> Done | str:
    """Change the morning brief, or digest; with no arguments, read its settings. `time` is as
    07:30. `days` is daily, weekdays or names. `topics` replaces all the news topics, and may hold
    "Hacker News" and "trending repositories". `here` sends it to this chat from now on. Sections
    are such as events, reminders, mail, weather and news. `town` is for the weather."""
    origin, asker = ctx.origin, ctx.asker
    wishes = preferences.Wishes(
        on,
        time or None,
        days or None,
        topics,
        tuple(add_feeds or ()),
        tuple(remove_feeds or ()),
        here,
        add_sections=tuple(add_sections or ()),
        remove_sections=tuple(remove_sections or ()),
        town=town or None,
    )
    receipt = None
    if wishes == preferences.Wishes():
        digest = await data.digest_for(ctx.store, origin, asker.person.zone(ctx.settings).key)
    else:
        written = [one for one in (*(topics or ()), *(add_feeds or ()), town) if one]
        # With no words to check, it may still be a page's idea to turn it on or move it.
        theirs = written and not any(map(ctx.is_foreign, written))
        marks = ctx.provenance.marks - ({Mark.UNTRUSTED} if theirs else set())
        with scheduling.refusals_explained():
            digest = await preferences.change(
                ctx.resources, ctx.batch, origin, asker, wishes, marks
            )
        buttons = tuple(button for row in preferences.buttons(digest, origin) for button in row)
        caveats = await scheduling.zone_caveat(ctx, digest.zone)
        if Mark.UNTRUSTED in marks:
            caveats += await scheduling.untrusted_caveat(ctx) if written else ()
            buttons = (undo.button(origin), scheduling.remove_button(ctx, digest))
        shown = preferences.summary(digest, origin, asker)
        receipt = Receipt(text=shown, buttons=buttons, aside="\n".join(caveats))
    ctx.learned |= digest.provenance | Provenance(marks=frozenset([Mark.PRIVATE]))
    result = preferences.summary(digest, origin, asker).replace("\\", "")
    return Done(result, receipt) if receipt else result


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="schedules",
    offer=Availability(schedules=True),
)
async def send_digest(ctx: ToolContext) -> Done:
    """Send the brief, with its news, now."""
    if not await preferences.send_now(ctx.batch, ctx.origin):
        raise ToolError("one is already being made.")
    return Done(
        "Started. It will come by itself.",
        Receipt(text=text("digest_preparing", ctx.origin.language)),
    )
