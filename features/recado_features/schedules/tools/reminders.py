"""Setting reminders, for oneself or for someone else."""

import functools
from typing import Any

from pydantic import Field

from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.schedules import wording
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.storage.records import Text
from recado_core.text.catalogue import means
from recado_core.text.catalogue import text as worded
from recado_core.text.markdown import shorten
from recado_features.household import door, members
from recado_features.household.letters import ConsentState
from recado_features.schedules import REMINDER, scheduling
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Effect, Tool, ToolError, tool

_EITHER = "give either in_seconds or at."


def _is_another(ctx: ToolContext, person: str) -> bool:
    own = members.words_of(person) == members.words_of(ctx.origin.name)
    return bool(person.strip()) and not own and not means("myself", person)


class Reminder(door.ToSomeone):
    """A reminder that they ask to have sent to another member later, once or again and again."""

    text: Text = Field(description="what that member is reminded of, without the time")


async def _assess(ctx: ToolContext, one: Tool, text: str, person: str, **_: Any) -> Tool:
    if not (_is_another(ctx, person) and ctx.origin.chat.private):
        return one
    errands = await door.dictated_for(ctx, Reminder, person)
    if reminder := ctx.dictation.take(errands, like=f"{person} {text}"):
        return one.as_dictated(text=reminder.text)
    return one.outward()


async def _draft(ctx: ToolContext, text: str, person: str, **timing: Any) -> Schedule:
    with scheduling.refusals_explained():
        reminder = scheduling.timed(ctx, scheduling.drafted(ctx, REMINDER, text), Timing(**timing))
    if not _is_another(ctx, person):
        return reminder
    if ctx.origin.chat.private:
        to = (await door.for_call(ctx, person)).receiver
        return reminder.but(for_name=to.name, for_account=to.account)
    # In a group it only says whom to notify. The name stays as typed, so no one learns another.
    found = []
    if ctx.asker.role is not Role.GUEST:
        found = members.called(await members.everyone(ctx.store, ctx.settings, guests=True), person)
    app = f"{ctx.origin.chat.platform}:"
    here = [a for one in found for a in one.person.accounts if a.startswith(app)]
    account = here[0] if here and len(found) == 1 else None
    return reminder.but(for_name=shorten(person, 40), for_account=account)


async def _plan(ctx: ToolContext, text: str, person: str, **timing: Any) -> Question:
    if not any(timing.get(name) for name in ("in_seconds", "at", "cron", "every")):
        raise ToolError("give either cron or every." if "cron" in timing else _EITHER)
    reminder = await _draft(ctx, text, person, **timing)
    title = ctx.label("reminder_ask", name=reminder.for_name or ctx.origin.name)
    return Question(
        title=title, detail=text, notes=(wording.plainly(reminder, ctx.origin.language),)
    )


async def _save(ctx: ToolContext, reminder: Schedule) -> Done:
    notes = []
    if reminder.crosses:  # they are asked now, so that the reminder itself is not late
        way = await door.for_call(ctx, str(reminder.for_account))
        with door.refusals_explained():
            await way.knock()
        if await way.standing() is not ConsentState.AGREED:
            notes.append(worded("reminder_waits", ctx.origin.language, name=reminder.for_name))
    with scheduling.refusals_explained():
        return await scheduling.save(ctx, reminder, *notes)


_reminding = functools.partial(
    tool,
    Colour.GREEN,
    effect=Effect.ADDS,
    safe_to_repeat=True,
    offer=Availability(everyday=True, schedules=True),
    asking=Asking(plan=_plan, subject=("text", "person")),
    assess=_assess,
)


@_reminding()
async def set_reminder(
    ctx: ToolContext,
    text: str,
    in_seconds: float | None = None,
    at: str | None = None,
    person: str = "",
) -> Done:
    """Send `text` once, later. `at` is local: 2030-01-31 09:00. `person`: if for someone else."""
    return await _save(ctx, await _draft(ctx, text, person, in_seconds=in_seconds, at=at))


@_reminding(family="schedules")
async def repeat_reminder(
    ctx: ToolContext,
    text: str,
    cron: str = "",
    every: str = "",
    start: str = "",
    until: str = "",
    person: str = "",
) -> Done:
    """Send `text` again and again. `cron` has five fields, in the person's zone: `0 9 * * 1#1` is
    the first Monday, `0 9 L * *` the month's last day. `every` thins it out: "2 weeks" with
    `0 9 * * 5` is every other Friday, "14 days" goes with `0 9 * * *`, "90 minutes" needs no cron.
    `start` and `until` are the first and last dates."""
    reminder = await _draft(ctx, text, person, cron=cron, every=every, start=start, until=until)
    return await _save(ctx, reminder)
