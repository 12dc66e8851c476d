"""The nudge before an event, the brief's section, and undoing. None of it calls a model."""

import hashlib
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from recado_core.brief import Day, Unavailable, supplies
from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, literal
from recado_features.accounts import strangers
from recado_features.accounts.access import for_the_person
from recado_features.calendar import (
    NUDGE,
    NUDGE_MINUTES,
    RESTORE,
    TODAY,
    Restore,
    agenda,
    saving,
    sources,
)
from recado_features.calendar.agenda import Agenda, CalendarEvent
from recado_features.calendar.calendars import ChangedMeanwhile
from recado_features.calendar.times import Span
from recado_tools.tool import ToolError
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.scheduler import runs
from recado_workers.turns import tasks

_NUDGED_SECONDS = 3 * 86_400


@runs(NUDGE)
async def nudge(ctx: JobContext, wish: Schedule) -> None:
    """A few minutes early rather than late. An event that is moved is nudged again."""
    origin, now, lead = wish.origin, clock.now(), 60 * NUDGE.details(wish).minutes
    until = now // 60 * 60 + lead + 60 * (NUDGE_MINUTES - 1) + 1
    soon = Span(*(datetime.fromtimestamp(at, ZoneInfo(wish.zone)) for at in (now, until)))  # type: ignore[arg-type]
    found = await agenda.between(ctx, await sources.polled(ctx), soon, NUDGE.details(wish).query)
    for one in found.events:
        starts = one.span.start.timestamp()
        seen = hashlib.sha256(f"{wish.id} {one.found['uid']} {starts}".encode()).hexdigest()[:32]
        key = f"calendar:nudged:{seen}"
        if starts < now or one.span.all_day or one.declined or await ctx.store.redis.exists(key):
            continue
        ctx.batch.add("SET", key, 1, "EX", _NUDGED_SECONDS)
        words = "nudge_soon" if starts - now < 5400 else "nudge_later"
        told = text(
            words,
            origin.language,
            what=_what(one, 80),
            minutes=round((starts - now) / 60),
            time=f"{one.span.start:%H:%M}",
            when=one.span.words(origin.language),
        )
        outbox.reply(ctx.batch, origin, told)
        tasks.add_to_history(ctx.batch, origin, "[An event is near]", told, strangers.PROVENANCE)


def _what(one: CalendarEvent, chars: int) -> Markdown:
    place = strangers.shown(one.found["place"], chars // 2).strip("…")
    return Markdown(strangers.shown(one.title, chars) + (f" · {place}" if place else ""))


@supplies(TODAY)
async def todays_events(ctx: JobContext, day: Day) -> list[str]:
    theirs, language = await sources.connected(ctx, patient=True), ctx.origin.language
    found = await agenda.between(ctx, theirs, Span(day.start, day.end))
    if found.failed and not found.events:
        raise Unavailable(for_the_person(found.failed, language))
    going = [one for one in found.events if not one.declined]
    if len(going) > TODAY.most:  # there is no room for what is over
        going = [one for one in going if one.span.end >= day.now] or going
    lines = [_line(one, found, day, language) for one in going]
    if not lines and await sources.own(ctx):
        return [text("brief_no_events", language)]
    return [*strangers.warning(found.failed, language), *lines]


def _line(one: CalendarEvent, found: Agenda, day: Day, language: str) -> str:
    start, end = one.span.start, one.span.end
    if one.span.all_day or (start <= day.start and end >= day.end):
        when = str(text("event_all_day", language))
    else:
        when = f"{start:%H:%M}" if start >= day.start else "…"
        when += (
            "" if end == start else f"–{end:%H:%M}" if end < day.end + timedelta(hours=6) else "–…"
        )
    clashes = one.takes_time and len(found.clashes(one.span)) > 1
    whose = f" ({literal(', '.join(one.for_names))})" if one.for_names else ""
    return f"{when} {_what(one, 40)}{whose}" + (
        f" {text('brief_clash', language)}" if clashes else ""
    )


@handles(RESTORE)
async def restore(ctx: JobContext, before: Restore) -> None:
    every = [*await sources.connected(ctx), sources.kept_for_them(ctx)]  # which may be empty now
    own = [source for source in every if source.id == before.connection]
    if not own:
        return ctx.say("event_not_undone")
    try:
        async with own[0].session() as server:
            present = await server.get(before.url)
            if saving.digest(present) != before.became:
                raise ChangedMeanwhile
            await server.write(before.url, before.was.encode() if before.was else None, present)
    except ChangedMeanwhile:
        ctx.say("event_changed_since")
    except ToolError:
        ctx.say("event_not_undone")


hooks.families_not_in_groups.append(lambda asker: {"mail"} if asker.home else {"mail", "calendar"})
