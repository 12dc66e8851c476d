"""What `list_schedules` and `change_schedule` do with duties: done, swap and skip."""

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.schedules import wording
from recado_core.schedules.schedule import Schedule
from recado_core.storage.records import Text
from recado_core.text.catalogue import means, text
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_features.household import addressing, members, naming
from recado_features.schedules import REMINDER, claiming, claims, log, reminding, rotas
from recado_features.schedules.duty import Named
from recado_memory import words
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import ToolError

_SHOWN = 40


def learn_of(ctx: ToolContext, schedule: Schedule) -> None:
    marks = (
        {Mark.PRIVATE}
        if schedule.origin.account in ctx.asker.trusts
        else {Mark.PRIVATE, Mark.UNTRUSTED}
    )
    ctx.learned |= schedule.provenance | Provenance(marks=frozenset(marks))


async def last_week(ctx: ToolContext) -> list[str]:
    """Give a line for each reminder that went out, and for each question to the household."""
    zone, lines = ctx.asker.person.zone(ctx.settings).key, []
    every = await log.within_reach(ctx)
    for one in every[:_SHOWN]:
        learn_of(ctx, one.reminder)
        outcome = "no one has pressed Done"
        if one.done_at:
            outcome = f"Done by {one.done_by}, {wording.moment(one.done_at, zone, 'en')}"
        sent = f"sent to {one.to.name}, {wording.moment(one.at, zone, 'en')}"
        lines.append(f"- {shorten(one.reminder.text, 200)} ({sent}): {outcome}")
    if len(every) > _SHOWN:
        lines.append(f"[and {len(every) - _SHOWN} earlier ones]")
    for claim in await claims.within_reach(ctx):
        marks = {Mark.PRIVATE, Mark.UNTRUSTED} if claim.untrusted else {Mark.PRIVATE}
        ctx.learned |= Provenance(marks=frozenset(marks))
        taken = f"taken by {claim.taker.name}" if claim.taker else "no one has taken it"
        name = f"{claiming.again_id(claim)} {claims.in_short(claim, 'en')}"
        lines.append(f"- {name} (asked of the household): {taken}")
    return ["The last week's, newest first:", *lines] if lines else []


class Finished(Errand):
    """They say that they, or someone else, have done something that a reminder was about."""

    what: Text = Field(description="what was done")


async def is_said_done(ctx: ToolContext) -> bool:
    try:
        return bool(await ctx.dictation.errands(Finished, {}))
    except Unread:
        return False  # so it waits for a tap


async def mark_done(ctx: ToolContext, given: str) -> Done:
    """Press Done for them, on the latest time that one reminder went out."""
    wanted, latest = set(words.content_words(given)), {}
    for one in reversed(await log.within_reach(ctx)):
        fits = given.strip() == one.reminder.id or (
            wanted and wanted <= {*words.words(one.reminder.text)}
        )
        if fits and not one.done_at and ctx.asker.may_change(one.to.account):
            latest[one.reminder.id, one.to] = one
    found = [one for one in latest.values() if one.to.account in ctx.asker.person.accounts]
    if len(found := found or list(latest.values())) != 1:
        listing = "\n".join(await last_week(ctx)) or "None has gone out."
        raise ToolError(
            f"{'several' if found else 'no'} open reminders have those words.\n{listing}"
        )
    await reminding.note_done(ctx.batch, ctx.settings, found[0], ctx.origin)
    done = text("reminder_done", ctx.origin.language, text=found[0].reminder.text)
    return Done("It is marked as done.", Receipt(text=done))


async def change_turn(ctx: ToolContext, rota: Schedule, person: str, *, swap: bool) -> Schedule:
    """Swap the asker's turn, or else the next one, with a person's. Or skip a person's turn."""
    duty = REMINDER.details(rota) if rota.kind == REMINDER.name else None
    if not (duty and duty.rota):
        raise ToolError("no one takes turns at that.")
    own = next((one for one in duty.rota if one.account in ctx.asker.person.accounts), None)
    named = own if not person.strip() or means("myself", person) else _on(ctx, duty.rota, person)
    if named is None or (swap and not person.strip()):
        raise ToolError(f"give `person`, one of: {', '.join(one.name for one in duty.rota)}.")
    other = own if own not in (None, named) else next(one for one in duty.turns() if one != named)
    with addressing.refusals_explained():
        return await rotas.rearrange(ctx, rota, named, other if swap else None)


def _on(ctx: ToolContext, rota: tuple[Named, ...], given: str) -> Named | None:
    at_home = naming.called(ctx.asker.home, given) if ctx.asker.home else []
    accounts = {account for _, person in at_home if person for account in person.accounts}
    wanted = {*members.words_of(given)}
    found = {
        one for one in rota if one.account in accounts or wanted <= {*members.words_of(one.name)}
    }
    return found.pop() if len(found) == 1 else None
