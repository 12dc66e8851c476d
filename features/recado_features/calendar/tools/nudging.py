"""Asking for a message before events."""

from typing import Annotated

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.people import Role
from recado_core.schedules import changes
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import text
from recado_features.calendar import NUDGE, NUDGE_MINUTES, Nudging, sources
from recado_features.schedules import scheduling
from recado_features.schedules.taps import ScheduleTap
from recado_features.schedules.visible import Schedules
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, tool


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="calendar",
    offer=Availability(schedules=True),
)
async def nudge_before_events(
    ctx: ToolContext,
    minutes: Annotated[int, Field(ge=0, le=1440)],
    query: Annotated[str, Field(max_length=100)] = "",
) -> Done:
    """From now on, message the person before each event, or each that matches. 0 stops it."""
    await sources.required(ctx)
    query, language = " ".join(query.split()), ctx.origin.language
    for earlier in await ctx.data(Schedules).all():
        if earlier.kind == NUDGE.name and (
            NUDGE.details(earlier).query == query or not (minutes or query)
        ):
            changes.delete(ctx.batch, earlier, ctx.origin)
    if not minutes:
        return Done("Stopped.", Receipt(text=text("nudge_stopped", language)))
    name = ctx.label("nudge_name_matching" if query else "nudge_name", minutes=minutes, query=query)
    nudge = (
        Schedule(
            kind=NUDGE.name,
            origin=ctx.origin,
            text=name,
            provenance=scheduling.carried(query, ctx.provenance),
            cron=f"*/{NUDGE_MINUTES} * * * *",
            zone=ctx.asker.person.zone(ctx.settings).key,
            next_at=0,
        )
        .with_details(Nudging(minutes=minutes, query=query))
        .from_now()
    )
    with scheduling.refusals_explained():
        await changes.create(ctx.batch, nudge, ctx.origin)
    stop = ScheduleTap(action="delete", schedule=nudge.id).button(ctx.label("nudge_stop"))
    receipt = Receipt(text=text("nudge_saved", language, name=name), buttons=(stop,), about=name)
    return Done(f"Saved as {nudge.id}.", receipt)
