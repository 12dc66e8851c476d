"""Saving a schedule that the model wrote, and showing the person what was saved."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from recado_core.errors import BadSchedule
from recado_core.identity import caveats
from recado_core.mailbox.messages import Button
from recado_core.mailbox.receipts import Receipt
from recado_core.process import clock
from recado_core.schedules import changes, kinds, wording
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.storage.collection import Scope
from recado_core.text import urls
from recado_core.text.catalogue import text
from recado_core.text.markdown import code_block, literal, visible
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_features.schedules.taps import ScheduleTap
from recado_tools.context import ToolContext
from recado_tools.gates.rule_of_two import composed_in
from recado_tools.outcomes import Concluded, Done
from recado_tools.tool import Availability, Colour, ToolError, tool


@contextlib.contextmanager
def refusals_explained() -> Iterator[None]:
    try:
        yield
    except BadSchedule as error:
        raise ToolError(str(error)) from None


def carried(written: str, context: Provenance) -> Provenance:
    """The part of `context` that must stay with a text: its marks, and where the links came from."""
    found = {urls.exact(url) for url in urls.find(written)} & {*context.urls_found}
    composed = composed_in(ChatMessage(role="assistant", content=written), context)
    return composed.but(marks=context.marks, urls_found=tuple(sorted(found)))


def carried_by(ctx: ToolContext, kind: ScheduleKind[Any], written: str) -> Provenance:
    """A reminder in the person's own words is theirs, whatever else was in view.

    A prompt keeps every mark, since a few of their words, picked out, could order anything.
    """
    kept = carried(written, ctx.provenance)
    theirs = kind.inert and (ctx.dictation.taken or not ctx.is_foreign(written))
    return kept.but(marks=kept.marks - {Mark.UNTRUSTED}) if theirs else kept


def drafted(ctx: ToolContext, kind: ScheduleKind[Any], written: str, **fields: Any) -> Schedule:
    """Draft a schedule, which has no time yet."""
    return Schedule(
        kind=kind.name,
        origin=ctx.origin,
        text=written.strip(),
        provenance=carried_by(ctx, kind, written),
        zone=ctx.asker.person.zone(ctx.settings).key,
        next_at=clock.now(),
        **fields,
    )


def timed(ctx: ToolContext, schedule: Schedule, timing: Timing) -> Schedule:
    """Give a schedule its time. Raises `BadSchedule`."""
    schedule = timing.applied_to(schedule)
    if shortest := kinds.named(schedule.kind).shortest:
        least, coming = shortest(ctx.settings), schedule.upcoming(60)
        if any(later - earlier < least - 0.001 for earlier, later in itertools.pairwise(coming)):
            pace = Pace(seconds=least, last=schedule.pace.last)
            return schedule.but(cron=None, pace=pace, local_time=False, next_at=clock.now() + least)
    return schedule


async def receipt(
    ctx: ToolContext, schedule: Schedule, button: Button | None, *notes: str, is_new: bool = True
) -> Receipt:
    """Describe a schedule as it is stored. `is_new` is whether its text was written just now."""
    language, kind = ctx.origin.language, kinds.named(schedule.kind)
    heading = ctx.label(kind.confirmed) if kind.confirmed else kind.icon
    name = wording.title(schedule, language)
    untrusted = is_new and Mark.UNTRUSTED in schedule.provenance.marks and ctx.is_foreign(name)
    lines: list[str] = [f"{heading} {literal(name)}"]
    if untrusted:  # all of it, with nothing hidden and no link made
        lines = [heading, code_block(visible(name))]
    lines += map(literal, wording.particulars(schedule, language))
    lines.append(literal(wording.plainly(schedule, language, 1 if schedule.pace.seconds else 3)))
    if untrusted:
        notes += await untrusted_caveat(ctx)
    if is_new and schedule.local_time and not (schedule.woken or schedule.for_name):
        notes += await zone_caveat(ctx, schedule.zone)
    return Receipt(
        text="\n".join(lines),
        buttons=(button,) if button else (),
        about=name,
        aside="\n".join(notes),
    )


async def untrusted_caveat(scope: Scope) -> tuple[str, ...]:
    if await caveats.is_new(scope.batch, scope.origin.account, "untrusted"):
        return (text("schedule_untrusted", scope.origin.language),)
    return ()


async def zone_caveat(scope: Scope, zone: str) -> tuple[str, ...]:
    assumed = scope.asker.person.timezone is None
    if assumed and await caveats.is_new(scope.batch, scope.origin.account, f"zone {zone}"):
        return (text("zone_assumed", scope.origin.language, zone=zone),)
    return ()


def remove_button(ctx: ToolContext, schedule: Schedule) -> Button:
    return ScheduleTap(action="delete", schedule=schedule.id).button(
        ctx.label("schedule_button_remove")
    )


async def save(ctx: ToolContext, schedule: Schedule, *notes: str) -> Done:
    """Create a schedule. Raises `BadSchedule`."""
    await changes.create(ctx.batch, schedule, ctx.origin)
    return Done(
        f"Saved as {schedule.id}: {wording.when(schedule, 'en')}.",
        await receipt(ctx, schedule, remove_button(ctx, schedule), *notes),
    )


@tool(Colour.GREEN, safe_to_repeat=True, offer=Availability(internal=True))
async def nothing_to_report(ctx: ToolContext) -> Concluded:
    """End with no message, because there is no news that the person asked to hear."""
    return Concluded("Nothing is sent.")
