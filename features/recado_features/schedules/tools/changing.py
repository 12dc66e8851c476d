"""Listing and changing what is scheduled."""

from typing import Any, Literal

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.schedules import changes, kinds, wording
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.text.catalogue import label
from recado_core.text.catalogue import text as worded
from recado_core.text.markdown import shorten
from recado_features.schedules import REMINDER, UNCLAIMED, claims, reminding, scheduling
from recado_features.schedules.tools import claims as questions
from recado_features.schedules.tools import duties
from recado_features.schedules.visible import Schedules
from recado_memory import words
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Effect, Tool, ToolError, tool

Action = Literal["edit", "pause", "resume", "run", "delete", "done", "swap", "skip"]


def _listing(ctx: ToolContext, found: list[Schedule]) -> str:
    lines = []
    for one in found:
        duties.learn_of(ctx, one)
        what = shorten(one.text, 500) or ", ".join(kinds.details_of(one).words)
        about = ", ".join([one.kind, wording.when(one, "en"), *wording.particulars(one, "en")])
        about = (
            "the job that the household was asked about" if one.kind == UNCLAIMED.name else about
        )
        lines.append(f"{one.id} ({about}): {what}")
    return "\n".join(lines) or "Nothing is scheduled here."


@tool(
    Colour.GREEN,
    effect=Effect.READS,
    safe_to_repeat=True,
    family="schedules",
    offer=Availability(everyday=True),
)
async def list_schedules(ctx: ToolContext) -> str:
    """List the reminders, tasks, watches and digest here, and who did what in the last week."""
    return "\n".join([_listing(ctx, await _schedules(ctx)), *await duties.last_week(ctx)])


async def _schedules(ctx: ToolContext) -> list[Schedule]:
    """List them without what raises a question again: people mean the question itself."""
    return [one for one in await ctx.data(Schedules).all() if one.kind != UNCLAIMED.name]


def _is_about(one: Schedule, wanted: list[str], language: str) -> bool:
    own = [wording.title(one, language), one.kind, one.for_name, *kinds.details_of(one).addresses]
    return {*wanted} <= {*words.words(" ".join(own))}


async def _named(ctx: ToolContext, given: str, *, among_rotas: bool = False) -> Schedule:
    """Find a schedule by its id, or by whole words that no other has."""
    asked = await claims.within_reach(ctx)
    every, wanted = await _schedules(ctx), words.content_words(given)
    # Whoever took a job moves it by its words, and only their reminder of it by that one's id.
    their_reminders = {claims.reminder_id(one) for one in asked} - {given.strip()}
    every = [one for one in every if one.id not in their_reminders]
    every += [questions.as_a_schedule(ctx, one) for one in asked if one.is_to_come]
    if among_rotas:
        every = [one for one in every if one.kind == REMINDER.name and REMINDER.details(one).rota]
    found = [one for one in every if given.strip().casefold() in (one.id, one.text.casefold())]
    found = found or [
        one for one in every if wanted and _is_about(one, wanted, ctx.origin.language)
    ]
    if len(found) > 1:
        raise ToolError(f"several fit. Use an id, or ask which:\n{_listing(ctx, found)}")
    if not found:
        raise ToolError(f"nothing here has that id or those words.\n{_listing(ctx, every)}")
    on_it = REMINDER.details(found[0]).rota if among_rotas else ()
    takes_turns = any(one.account in ctx.asker.person.accounts for one in on_it)
    if not (takes_turns or kinds.may_change(ctx.asker, found[0])):
        raise ToolError("only the person who scheduled it, or an owner, can change it.")
    return found[0]


def _readers(schedule: Schedule) -> str:
    """Name the others whom a reminder's words reach from a private chat."""
    if schedule.kind != REMINDER.name or not schedule.origin.chat.private:
        return ""
    names = [schedule.for_name] if schedule.crosses else []
    return ", ".join([*names, *REMINDER.details(schedule).words])


async def _assess(ctx: ToolContext, one: Tool, id: str, action: str, text: str, **_: Any) -> Tool:
    if action == "done":  # a page must not silence a pill's reminder
        return one.outward() if ctx.has_read_others and not await duties.is_said_done(ctx) else one
    if not text:
        return one
    schedule = await _named(ctx, id)
    leaves = _readers(schedule) or schedule.origin.audience != ctx.origin.audience
    leaves = leaves or schedule.kind == UNCLAIMED.name
    return one.outward() if leaves else one


async def _plan(ctx: ToolContext, id: str, action: str, text: str, **_: Any) -> Question:
    if action in ("done", "swap", "skip"):
        return Question(title=ctx.label(f"schedule_call_{action}"), detail=id)
    schedule = await _named(ctx, id)
    if schedule.kind == UNCLAIMED.name:
        return Question(title=ctx.label("claim_ask"), detail=text)
    title = ctx.label("schedule_ask_reword", name=_readers(schedule) or schedule.for_name)
    return Question(title=title, detail=text)


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    family="schedules",
    assess=_assess,
    offer=Availability(everyday=True, schedules=True),
    asking=Asking(
        plan=_plan,
        describe=lambda language, action, **_: label(f"schedule_call_{action}", language),
    ),
)
async def change_schedule(
    ctx: ToolContext,
    id: str,
    action: Action = "edit",
    text: str = "",
    at: str = "",
    in_seconds: float = 0,
    cron: str = "",
    every: str = "",
    until: str = "",
    quiet: bool | None = None,
    person: str = "",
) -> Done:
    """Change a reminder, task or watch. `id` may be a word of its text, so do not list first. Give
    only what changes. `at` as 10:00 keeps its days. swap and skip are for `person`'s turn."""
    if action == "done":
        return await duties.mark_done(ctx, id)
    schedule, origin = await _named(ctx, id, among_rotas=action in ("swap", "skip")), ctx.origin
    timing = Timing(in_seconds=in_seconds, at=at, cron=cron, every=every, until=until)
    if schedule.kind == UNCLAIMED.name:
        return await questions.change(ctx, schedule, action, text.strip(), timing)
    if action in ("swap", "skip"):
        schedule = await duties.change_turn(ctx, schedule, person, swap=action == "swap")
        receipt = await scheduling.receipt(ctx, schedule, None, is_new=False)
        return Done(f"Done. {REMINDER.details(schedule).particulars('en')[0]}", receipt)
    if action == "run":
        if not await changes.run_now(ctx.batch, schedule, origin):
            raise ToolError("its last run has not ended.")
        name = shorten(wording.title(schedule, origin.language), 200)
        started = worded("schedule_started", origin.language, name=name)
        return Done("Started. Its message will come by itself.", Receipt(text=started))
    if action == "delete":
        changes.delete(ctx.batch, schedule, origin)
        await reminding.stop_insisting_on(ctx, schedule.id)
        name = shorten(wording.title(schedule, origin.language), 200)
        return Done(
            "Removed.", Receipt(text=worded("schedule_removed", origin.language, name=name))
        )
    if action == "edit":
        schedule = _edited(ctx, schedule, text.strip(), timing, quiet)
    else:
        change = changes.pause if action == "pause" else changes.resume
        schedule = change(ctx.batch, schedule, origin)
    receipt = await scheduling.receipt(ctx, schedule, undo.button(origin), is_new=bool(text))
    return Done(f"It is now: {wording.when(schedule, 'en')}.", receipt)


def _edited(
    ctx: ToolContext, before: Schedule, text: str, timing: Timing, quiet: bool | None
) -> Schedule:
    if not before.text:
        raise ToolError(f"a {before.kind} has a tool of its own for that.")
    if before.woken and (timing.at or timing.in_seconds or timing.cron or timing.every):
        raise ToolError("it has no time: its address wakes it.")
    kind = kinds.named(before.kind)
    after = before if quiet is None or kind.inert else before.but(quiet=quiet)
    if text and text != before.text:
        if before.origin.account not in ctx.asker.person.accounts:
            raise ToolError("only its creator can reword it, since it runs in their name.")
        after = after.but(text=text, provenance=scheduling.carried_by(ctx, kind, text))
    with scheduling.refusals_explained():
        if (after := scheduling.timed(ctx, after, timing)) == before:
            raise ToolError("that changes nothing. Give its new text or time.")
        return changes.update(ctx.batch, before, after, ctx.origin)
