"""Saving a schedule that the model wrote, and showing the person what was saved."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from recado_core.mailbox.messages import Button
from recado_core.process import clock
from recado_core.schedules import changes, kinds, wording
from recado_core.schedules.errors import BadSchedule
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.text import urls
from recado_core.text.catalogue import text
from recado_core.text.markdown import code_block, literal, visible
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_tools.context import ToolContext
from recado_tools.crossing import dictated
from recado_tools.gates.rule_of_two import composed_in
from recado_tools.tool import Colour, ToolError, tool

FAMILY = "schedules"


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


def carried_by(ctx: ToolContext, kind: ScheduleKind, written: str) -> Provenance:
    """A reminder that the person dictated is theirs, whatever else was in view.

    A prompt keeps every mark, since a few of their words, picked out, could order anything.
    """
    kept, theirs = carried(written, ctx.provenance), kind.inert and dictated(ctx, written)
    return kept.but(marks=kept.marks - {Mark.UNTRUSTED}) if theirs else kept


def drafted(ctx: ToolContext, kind: ScheduleKind, written: str, **fields: Any) -> Schedule:
    """It has no time yet."""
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
    """Raises `BadSchedule`."""
    schedule = timing.applied_to(schedule)
    if shortest := kinds.named(schedule.kind).shortest:
        least, coming = shortest(ctx.settings), schedule.upcoming(60)
        if any(later - earlier < least - 0.001 for earlier, later in itertools.pairwise(coming)):
            pace = Pace(seconds=least, last=schedule.pace.last)
            return schedule.but(cron=None, pace=pace, local_time=False, next_at=clock.now() + least)
    return schedule


def card(ctx: ToolContext, schedule: Schedule, *notes: str, is_new: bool = True) -> str:
    """The words are ours, not the model's, so the dates in them are the stored ones.

    `is_new` is whether its text was written just now.
    """
    language, kind = ctx.origin.language, kinds.named(schedule.kind)
    heading = ctx.label(kind.confirmed) if kind.confirmed else kind.icon
    name = wording.title(schedule, language)
    untrusted = is_new and Mark.UNTRUSTED in schedule.provenance.marks and not dictated(ctx, name)
    lines: list[str] = [f"{heading} {literal(name)}"]
    if untrusted:  # all of it, with nothing hidden and no link made
        lines = [heading, code_block(visible(name))]
    lines += map(literal, wording.particulars(schedule, language))
    lines.append(literal(wording.plainly(schedule, language, 1 if schedule.pace.seconds else 3)))
    notes += (text("schedule_untrusted", language),) if untrusted else ()
    if is_new and schedule.local_time and not schedule.woken and ctx.asker.person.timezone is None:
        notes += (text("zone_assumed", language, zone=schedule.zone),)
    return "\n\n".join(["\n".join(lines), *notes])


def remove_button(ctx: ToolContext, schedule: Schedule) -> Button:
    return Button(label=ctx.label("schedule_button_remove"), data=f"schedule:delete:{schedule.id}")


async def create(ctx: ToolContext, schedule: Schedule) -> str:
    """Returns what the model is told. Raises `BadSchedule`."""
    await changes.create(ctx.batch, schedule, ctx.origin)
    ctx.learned |= Provenance(families=frozenset([FAMILY]))  # "make that 11" may well come next
    return (
        f"Saved as {schedule.id}: {wording.when(schedule, 'en')}. The person has been shown that."
    )


async def save(ctx: ToolContext, schedule: Schedule, *notes: str) -> str:
    """Create it and confirm it. Raises `BadSchedule`."""
    result = await create(ctx, schedule)
    ctx.confirm(card(ctx, schedule, *notes), [[remove_button(ctx, schedule)]])
    return result


@tool(Colour.GREEN, safe_to_repeat=True, internal=True)
async def nothing_to_report(ctx: ToolContext) -> str:
    """End with no message, because there is no news that the person asked to hear."""
    ctx.end_quietly()
    return "Nothing is sent."
