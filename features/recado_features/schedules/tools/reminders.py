"""Setting reminders, for oneself or for someone else."""

import functools
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from recado_core.identity.households import Resident
from recado_core.identity.ids import AccountId
from recado_core.identity.people import Person
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.schedules import wording
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.storage.records import Text
from recado_core.text.catalogue import means
from recado_core.text.catalogue import text as worded
from recado_core.text.markdown import shorten
from recado_features.household import addressing, home, members, naming
from recado_features.household.letters import ConsentState
from recado_features.schedules import REMINDER, reminding, scheduling
from recado_features.schedules.duty import Duty, Named, names_of
from recado_features.schedules.settings import ScheduleSettings
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Effect, Tool, ToolError, tool

_EITHER = "give either in_seconds or at."
_USUAL_INSIST_SECONDS = 900
_LONGEST_INSIST_SECONDS = 86_400


def _is_another(ctx: ToolContext, person: str) -> bool:
    own = members.words_of(person) == members.words_of(ctx.origin.name)
    # Outside a household, "everyone" is whoever is in the chat.
    is_this_chat = members.is_everyone(person) and not (ctx.asker.home or ctx.origin.chat.private)
    return bool(person.strip()) and not (own or is_this_chat or means("myself", person))


def _as_residents(ctx: ToolContext, found: list[Named]) -> tuple[Named, ...]:
    """Mark those of the household, whose share in a duty ends when they leave it."""
    at_home = naming.everyone(ctx.asker.home) if ctx.asker.home else []

    def marked(one: Named) -> Named:
        for resident, person in at_home:
            by_account = person is not None and one.account in person.accounts
            if by_account or (not one.account and one.name == naming.name_of(resident, person)):
                return one.but(resident=resident.account or resident.name)
        return one

    return tuple(map(marked, found))


async def _people(ctx: ToolContext, given: str) -> list[Named]:
    """Find those whom a name means, the asker among them. Raises `ToolError`."""
    own = Named(name=ctx.asker.person.name, account=ctx.origin.account)
    if not _is_another(ctx, given):
        return [own]
    at_home = naming.called(ctx.asker.home, given) if ctx.asker.home else []
    if not ctx.origin.chat.private:
        return await _in_group(ctx, given, at_home)
    named = [
        own if person else Named(name=resident.name)
        for resident, person in at_home
        if person is None or person.id == ctx.origin.person
    ]
    if len(named) < len(at_home) or not at_home:
        ways = await addressing.all_for_call(ctx, given)
        named += [Named(name=way.receiver.name, account=way.receiver.account) for way in ways]
    return [one for one in named if one.account or not members.is_everyone(given)]


async def _in_group(
    ctx: ToolContext, given: str, at_home: list[tuple[Resident, Person | None]]
) -> list[Named]:
    """In a group a name only says whom to notify. It stays as typed, so no one learns another."""

    def account_here(person: Person | None) -> AccountId | None:
        accounts = person.accounts if person else ()
        return next((a for a in accounts if a.startswith(f"{ctx.origin.chat.platform}:")), None)

    if at_home:
        return [
            Named(name=naming.name_of(resident, person), account=account_here(person))
            for resident, person in at_home
            if person or not members.is_everyone(given)
        ]
    found = []
    if ctx.asker.role is not Role.GUEST:
        found = members.called(await members.everyone(ctx.store, ctx.settings, guests=True), given)
    return [
        Named(
            name=shorten(given, 40),
            account=account_here(found[0].person if len(found) == 1 else None),
        )
    ]


class Reminder(addressing.ToSomeone):
    """A reminder that they ask to have sent to another member later, once or again and again.
    There is one for each member who takes turns at it, or who is to be told if it is not done."""

    text: Text = Field(description="what that member is reminded of, without the time")


async def _assess(
    ctx: ToolContext,
    one: Tool,
    text: str,
    person: str,
    escalate_to: str,
    rota: Sequence[str] = (),
    **_: Any,
) -> Tool:
    """Its words leave for whoever gets it or is told of it, so each of them must be dictated."""
    if not ctx.origin.chat.private:
        return one
    found = [named for name in (person, escalate_to, *rota) for named in await _people(ctx, name)]
    others = {named.account for named in found} - {None, *ctx.asker.person.accounts}
    if not others:
        return one
    wanted = [
        await addressing.dictated_for(ctx, Reminder, str(account))
        for account in sorted(map(str, others))
    ]
    for_all = set.intersection(*({errand.text for errand in errands} for errands in wanted))
    names = ", ".join(named.name for named in found if named.account in others)
    errands = [Reminder(person=names, text=words) for words in sorted(for_all)]
    if reminder := ctx.dictation.take(errands, like=f"{names} {text}"):
        return one.as_dictated(text=reminder.text)
    return one.outward()


async def _draft(
    ctx: ToolContext,
    text: str,
    person: str,
    insist_seconds: float,
    escalate_to: str,
    rota: Sequence[str] = (),
    **timing: Any,
) -> Schedule:
    with scheduling.refusals_explained():
        reminder = scheduling.timed(ctx, scheduling.drafted(ctx, REMINDER, text), Timing(**timing))
    if not 0 <= insist_seconds <= _LONGEST_INSIST_SECONDS or len(rota) > home.MOST_RESIDENTS:
        raise ToolError(
            f"it insists at least once a day, and {home.MOST_RESIDENTS} at most take turns."
        )
    if escalate_to.strip():
        insist_seconds = insist_seconds or _USUAL_INSIST_SECONDS
    least = ctx.settings.section(ScheduleSettings).insist_min_seconds
    duty = Duty(
        insist_seconds=insist_seconds and max(insist_seconds, least),
        escalate_to=_as_residents(
            ctx, await _people(ctx, escalate_to) if escalate_to.strip() else []
        ),
        rota=_as_residents(ctx, [named for name in rota for named in await _people(ctx, name)]),
    )
    household = ctx.asker.home.audience if ctx.asker.home else None
    if ctx.origin.chat.private and not all(named.account for named in duty.escalate_to):
        raise ToolError(f"{escalate_to} has no account, and so cannot be told.")
    if rota:
        if len({*duty.rota}) < 2:
            raise ToolError("a rota needs two people or more.")
        # With others' names on it, it keeps its time when its creator travels.
        reminder = reminder.but(for_name=names_of(tuple(dict.fromkeys(duty.rota))))
        return reminder.with_details(duty.but(household=household))
    found = _as_residents(ctx, await _people(ctx, person))
    if len(found) > 1:
        together = duty.but(together=found, household=household)
        return reminder.but(for_name=names_of(found)).with_details(together)
    others = [one for one in found if one.account not in ctx.asker.person.accounts]
    if others:
        reminder = reminder.but(for_name=found[0].name, for_account=found[0].account)
    if any(one.resident for one in (*others, *duty.escalate_to)):
        duty = duty.but(household=household)
    return reminder.with_details(duty) if duty != Duty() else reminder


async def _plan(ctx: ToolContext, text: str, **arguments: Any) -> Question:
    if not any(arguments.get(name) for name in ("in_seconds", "at", "cron", "every")):
        raise ToolError("give either cron or every." if "cron" in arguments else _EITHER)
    reminder, language = await _draft(ctx, text, **arguments), ctx.origin.language
    duty = REMINDER.details(reminder)
    name = reminder.for_name or names_of(duty.people) or ctx.origin.name
    notes = (*duty.particulars(language), wording.plainly(reminder, language))
    return Question(title=ctx.label("reminder_ask", name=name), detail=text, notes=notes)


async def _save(ctx: ToolContext, reminder: Schedule) -> Done:
    notes, concerned = [], {one.account for one in REMINDER.details(reminder).people}
    for account in sorted(filter(None, {reminder.for_account, *concerned})):
        with addressing.refusals_explained():
            # They are asked now, so that the reminder itself is not late.
            if way := await reminding.door_to(ctx.batch, ctx.settings, ctx.origin, account):
                await way.knock()
        if way and await way.standing() is not ConsentState.AGREED:
            notes.append(worded("reminder_waits", ctx.origin.language, name=way.receiver.name))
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
    insist_seconds: float = 0,
    escalate_to: str = "",
) -> Done:
    """Send `text` once, later. `at` is local: 2030-01-31 09:00. `person`: if for someone else. It
    comes again each `insist_seconds` until done; after 3 times `escalate_to` is told."""
    draft = _draft(ctx, text, person, insist_seconds, escalate_to, in_seconds=in_seconds, at=at)
    return await _save(ctx, await draft)


@_reminding(family="schedules")
async def repeat_reminder(
    ctx: ToolContext,
    text: str,
    cron: str = "",
    every: str = "",
    start: str = "",
    until: str = "",
    person: str = "",
    insist_seconds: float = 0,
    escalate_to: str = "",
    rota: Sequence[str] = (),
) -> Done:
    """Send `text` again and again. `cron` has five fields, in the person's zone: `0 9 * * 1#1` is
    the first Monday, `0 9 L * *` the month's last day. `every` thins it out: "2 weeks" with
    `0 9 * * 5` is every other Friday, "14 days" goes with `0 9 * * *`, "90 minutes" needs no cron.
    `start` and `until` are dates. The people in `rota` take turns."""
    timing = {"cron": cron, "every": every, "start": start, "until": until}
    return await _save(
        ctx, await _draft(ctx, text, person, insist_seconds, escalate_to, rota, **timing)
    )
