"""/schedules, its buttons, and undoing a change."""

import math

from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import Button
from recado_core.oversight import audit
from recado_core.schedules import changes, kinds, stored, wording
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import literal, shorten, visible
from recado_features.schedules import SCHEDULES, UNCLAIMED, claiming, claims, reminding
from recado_features.schedules.taps import ScheduleTap
from recado_features.schedules.visible import Schedules
from recado_workers.runtime.jobs import JobContext, handles

_ON_A_PAGE = 4  # Discord shows five rows of buttons


@handles(SCHEDULES)
async def schedules(ctx: JobContext) -> None:
    _show(ctx, await ctx.data(Schedules).all(), 0)


@handles(ScheduleTap)
async def press(ctx: JobContext, tap: ScheduleTap) -> None:
    action, wanted, origin, batch = tap.action, tap.schedule, ctx.origin, ctx.batch
    listed = {one.id: one for one in await ctx.data(Schedules).all()}
    if action != "page":
        if (schedule := listed.get(wanted)) is None:
            return ctx.say("schedule_gone")
        if not kinds.may_change(ctx.asker, schedule):
            return ctx.say("schedule_not_yours")
        name = shorten(wording.title(schedule, origin.language), 80)
        match action:
            case "pause":
                listed[wanted] = changes.pause(batch, schedule, origin)
            case "resume":
                listed[wanted] = changes.resume(batch, schedule, origin)
            case "run":
                started = await changes.run_now(batch, schedule, origin)
                return ctx.say("schedule_started" if started else "schedule_busy", name=name)
            case "delete":
                await _delete(ctx, listed.pop(wanted))
                ctx.say("schedule_removed", name=name)
    if tap.page is not None:
        _show(ctx, list(listed.values()), tap.page, origin.message_id)


async def _delete(ctx: JobContext, schedule: Schedule) -> None:
    """Removing what raises a question calls the question off."""
    asked = [one for one in await claims.within_reach(ctx) if claiming.again_id(one) == schedule.id]
    if asked and ctx.asker.home:
        await claiming.call_off(ctx, ctx.asker.home, asked[0])
        claiming.remember(ctx, ctx.asker.home, asked[0], "deleted")
    else:
        changes.delete(ctx.batch, schedule, ctx.origin)
        await reminding.stop_insisting_on(ctx, schedule.id)


def _show(
    ctx: JobContext, found: list[Schedule], page: int, rewrites: MessageId | None = None
) -> None:
    language, zone = ctx.origin.language, ctx.asker.person.zone(ctx.settings).key
    if not found:
        return ctx.reply(text("schedules_none", language), rewrites=rewrites)
    # By age, so that a number stays with its schedule when that is paused or has run.
    found = sorted(found, key=lambda one: (one.created_at, one.id))
    pages = math.ceil(len(found) / _ON_A_PAGE)
    page, entries, rows = min(page, pages - 1), [], []
    for number, one in list(enumerate(found, 1))[page * _ON_A_PAGE :][:_ON_A_PAGE]:
        name = visible(shorten(wording.title(one, language), 200))
        is_own = ctx.origin.chat.private and one.origin.audience == ctx.origin.audience
        if not is_own and one.kind != UNCLAIMED.name:  # there, a name would read as its taker's
            name += f" ({shorten(one.origin.name, 30)})"
        lines = [f"{number}. {kinds.named(one.kind).icon} {name}"]
        lines += [shorten(line, 100) for line in wording.particulars(one, language)]
        lines.append(wording.plainly(one, language))
        lines[-1] += "" if one.zone == zone or one.woken or one.paused else f" ({one.zone})"
        entries.append(literal("\n".join(lines)))
        row = [
            ScheduleTap(action=action, schedule=one.id, page=page).button(
                label(f"schedule_button_{action}", language, number=number)
            )
            for action in ("resume" if one.paused else "pause", "run", "delete")
        ]
        if own := kinds.named(one.kind).button:
            row[1] = Button(label=label(own, language, number=number), data=f"{one.kind}:{one.id}")
        rows.append(row)
    if pages > 1:
        entries.append(text("schedules_page", language, page=page + 1, pages=pages))
        more = label("schedule_button_more", language)
        rows.append([ScheduleTap(action="page", page=(page + 1) % pages).button(more)])
    ctx.reply("\n\n".join(entries), buttons=rows, rewrites=rewrites)


@handles(changes.UNDO)
async def restore(ctx: JobContext, before: changes.ScheduleBefore) -> None:
    was = before.was
    present = await stored.get(ctx.store, before.id)
    if present and present not in await ctx.data(Schedules).all():
        return  # it has left with its account
    if was is None:
        await reminding.stop_insisting_on(ctx, before.id)
        if present:
            stored.remove(ctx.batch, present)
    elif present or before.deleted:  # a reminder that has been sent since stays sent
        zone = present.zone if present else was.zone
        if was.origin.account in ctx.asker.person.accounts:
            zone = ctx.asker.person.zone(ctx.settings).key
        was = was.but(revision=present.revision if present else None)
        if present:
            was = was.with_details(kinds.details_of(was).restored_over(kinds.details_of(present)))
        stored.save(ctx.batch, was.in_zone(zone).from_now())
    audit.note(ctx.batch, ctx.origin, "settings", "schedule restored", before.id)
