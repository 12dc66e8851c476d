"""Saving a schedule that the model wrote, and showing the person what was saved."""

import contextlib
from collections.abc import Iterator

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button
from recado_core.schedules import changes, wording
from recado_core.schedules.errors import BadSchedule
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Schedule
from recado_core.text import urls
from recado_core.text.catalogue import text
from recado_core.text.markdown import code_block, visible
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_tools.context import ToolContext
from recado_tools.gates.rule_of_two import composed_in
from recado_tools.tool import ToolError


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


async def save(
    ctx: ToolContext,
    kind: ScheduleKind,
    written: str,
    *,
    at: float = 0,
    cron: str | None = None,
    local_time: bool = True,
    show_text: bool = False,
) -> str:
    """The confirmation is ours, not the model's, so its date and zone are the stored ones."""
    language = ctx.origin.language
    schedule = Schedule(
        kind=kind.name,
        origin=ctx.origin,
        text=written.strip(),
        provenance=carried(written, ctx.provenance),
        cron=cron,
        zone=ctx.asker.person.zone(ctx.settings).key,
        next_at=at,
        local_time=local_time,
    ).from_now()
    await changes.create(ctx.batch, schedule, ctx.origin)
    untrusted = Mark.UNTRUSTED in ctx.provenance.marks
    lines = [text(f"{kind.name}_saved", language, when=wording.when(schedule, language))]
    if untrusted or show_text:
        lines.append(code_block(visible(schedule.text)))
    if untrusted:
        lines.append(text("schedule_untrusted", language))
    if local_time and ctx.asker.person.timezone is None:
        lines.append(text("zone_assumed", language, zone=schedule.zone))
    remove = Button(
        label=ctx.label("schedule_button_remove"), data=f"schedule:delete:{schedule.id}"
    )
    outbox.reply(ctx.batch, ctx.origin, "\n\n".join(lines), buttons=[[remove]])
    return (
        f"Saved as {schedule.id}: {wording.when(schedule, 'en')}. "
        "The person has been shown that, so answer in a few words."
    )
