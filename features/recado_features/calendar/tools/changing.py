"""Creating, moving and cancelling events. Whatever reaches other people waits for a tap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import dated, plain, text
from recado_core.text.markdown import Markdown, code_block, literal, shorten, visible
from recado_core.transcript import Mark
from recado_features.accounts import strangers
from recado_features.accounts.access import Access, connected, required
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import agenda, event_changes, saving, times
from recado_features.calendar.agenda import CalendarEvent
from recado_features.calendar.calendar_servers import Calendar, Home, session
from recado_features.calendar.event_changes import Fields, WrittenEvent
from recado_features.calendar.times import Span
from recado_features.mail import sending
from recado_tools.context import ToolContext
from recado_tools.formats.events import instant
from recado_tools.outcomes import Done
from recado_tools.parsing.pool import parse
from recado_tools.tool import Asking, Colour, Effect, Tool, ToolError, tool

T = TypeVar("T")
_Line = Annotated[str, Field(max_length=300)]
_Notes = Annotated[str, Field(max_length=5000)]
_writer = partial(tool, Colour.GREEN, role=Role.MEMBER, family="calendar")


def _asking(declared: Tool, question: Question) -> Tool:
    async def plan(_: ToolContext, **__: object) -> Question:
        return question

    return replace(
        declared,
        colour=Colour.RED,
        marks=declared.marks | {Mark.OUTWARD},
        asking=replace(declared.asking, plan=plan, always=True),
    )


def _detail(ctx: ToolContext, title: str, **fields: str) -> str:
    lines = (
        ctx.label(f"event_card_{name}", value=value) for name, value in fields.items() if value
    )
    return "\n".join([" ".join(title.split()), *lines])


async def _edit(ctx: ToolContext, how: Callable[..., T], content: bytes, **options: Any) -> T:
    try:
        zone = ctx.asker.person.zone(ctx.settings).key
        return await parse(ctx.resources, how, content, zone=zone, **options)
    except Unreadable as error:
        raise ToolError(f"{error}.") from None


def _receipt(
    ctx: ToolContext, lines: Sequence[str], clashes: Sequence[str] = (), *, undoable: bool
) -> Receipt:
    return Receipt(
        text="\n".join(lines),
        buttons=(undo.button(ctx.origin),) if undoable else (),
        aside="\n".join(clashes),
    )


def _said(ctx: ToolContext, key: str, title: str, span: Span, **more: str) -> Markdown:
    language = ctx.origin.language
    return text(key, language, title=strangers.shown(title, 100), when=span.words(language), **more)


def _unseen(ctx: ToolContext, title: str, location: str | None, notes: str | None) -> list[str]:
    """Show in full what a page may have shaped, since others may be able to read the calendar."""
    written = "\n".join(filter(None, [location, notes]))
    if str(strangers.shown(title, 100)) != literal(title):
        written = f"{title}\n{written}".strip()
    return [code_block(visible(written))] if written and ctx.is_foreign(written) else []


async def _outline(ctx: ToolContext, repeat: str, span: Span) -> str:
    """Outline a rule by its dates, which say what it means whatever the rule."""
    if not repeat:
        return ""
    days = await _edit(ctx, event_changes.outline, b"", repeat=repeat, start=span.iso()[0])
    return " · ".join(
        dated(
            "pattern_event_day" if day[:4] == days[0][:4] else "pattern_event_day_and_year",
            ctx.origin.language,
            datetime.fromisoformat(day),
        )
        if day
        else "…"
        for day in days
    )


async def _clashes(ctx: ToolContext, span: Span, but: CalendarEvent | None = None) -> list[str]:
    """List the events that overlap a span.

    For the person only, so that no invitation's words reach the model by it.
    """
    if span.all_day or span.length.days:
        return []
    found = await agenda.between(ctx, await connected(ctx, ConnectionKind.CALENDAR), span)
    others = [one for one in found.clashes(span) if not but or one.id != but.id]
    return [_said(ctx, "event_clash", one.title, one.span) for one in others[:2]]


async def _assess_new(
    ctx: ToolContext,
    declared: Tool,
    title: str,
    start: str,
    end: str,
    attendees: Sequence[str],
    **more: str,
) -> Tool:
    if not ctx.origin.chat.private:
        await required(ctx, ConnectionKind.CALENDAR)
    span = Span.of_an_event(start, end, ctx.asker.person.zone(ctx.settings))
    if not (invited := ", ".join(sending.recipients(attendees))):
        return declared
    shown = {name: more[name] for name in ("location", "notes")}
    shown["repeat"] = await _outline(ctx, more["repeat"], span)
    detail = _detail(ctx, title, when=span.words(ctx.origin.language), attendees=invited, **shown)
    return _asking(
        declared,
        Question(title=ctx.label("event_ask_invite", names=shorten(invited, 250)), detail=detail),
    )


def _named(calendars: Sequence[Calendar], name: str) -> Calendar | None:
    named = [calendar for calendar in calendars if plain(calendar.name) == plain(name)]
    return max(named, key=lambda calendar: calendar.is_own, default=None)


def _default(calendars: Sequence[Calendar]) -> Calendar | None:
    """Choose the one that the server names, or the only one of their own, or the only one."""
    own = [calendar for calendar in calendars if calendar.is_own]
    choices = [calendar for calendar in own if calendar.is_default] or own or calendars
    return choices[0] if len(choices) == 1 else None


async def _destination(ctx: ToolContext, name: str) -> tuple[Access, Home, Calendar] | None:
    """The calendar of exactly that name, or else the person's own default. It never guesses."""
    found = []
    for access in await connected(ctx, ConnectionKind.CALENDAR):
        async with session(access) as server:
            home = await server.home()
            found += [(access, home, one) for one in await server.calendars() if one.writable]
        if found and not name:
            break
    if not found:
        return None
    calendars = [calendar for *_, calendar in found]
    if chosen := _named(calendars, name) if name else _default(calendars):
        return found[calendars.index(chosen)]
    names = ", ".join(shorten(calendar.name, 40) for calendar in calendars)
    raise ToolError(f"`calendar` must be one of: {names}. If they have not said which, ask.")


@_writer(assess=_assess_new, effect=Effect.ADDS, asking=Asking(subject=("title", "attendees")))
async def create_event(
    ctx: ToolContext,
    title: _Line,
    start: str,
    end: str,
    attendees: tuple[str, ...] = (),
    location: _Line = "",
    notes: _Notes = "",
    repeat: _Line = "",
    calendar: str = "",
) -> Done:
    """Add an event. Dates without times make it all-day. `attendees` are addresses to invite.
    `repeat` is an RRULE."""
    span = Span.of_an_event(start, end, ctx.asker.person.zone(ctx.settings))
    invited, place = sending.recipients(attendees), await _destination(ctx, calendar)
    known = [place[1].address, place[0].connection.user] if place else ["", ""]
    known[1:1] = [one.connection.name for one in await connected(ctx, ConnectionKind.MAIL)]
    organizer = next((one for one in known if "@" in one), "")
    if invited and not organizer:
        organizer = "unknown@invalid"  # an invitation must name one
    first, last = span.iso()
    fields = Fields(title=" ".join(title.split()), start=first, end=last)
    fields |= Fields(place=location) if location else Fields()
    fields |= Fields(notes=notes) if notes else Fields()
    options = {"fields": fields, "repeat": repeat, "organizer": organizer, "attendees": invited}
    written = await _edit(ctx, event_changes.create, b"", uid=f"{ctx.call}@recado", **options)
    clashes, repeats = await _clashes(ctx, span), await _outline(ctx, repeat, span)
    if place is None:
        await saving.send_as_a_file(
            ctx, title, written["message"].replace("METHOD:REQUEST", "METHOD:PUBLISH")
        )
        lines = [_said(ctx, "event_as_a_file", title, span)]
    else:
        url = f"{place[2].url.rstrip('/')}/{ctx.call}.ics"
        async with session(place[0]) as server:
            await server.write(url, str(written["stored"]).encode(), None)
            if not invited:
                summary = ctx.label("event_undo_create", title=shorten(title, 60))
                await saving.remember(ctx, place[0], server, url, None, summary)
        lines = [_said(ctx, "event_created", title, span, calendar=shorten(place[2].name, 40))]
    if repeats:
        lines.append(text("event_card_repeat", ctx.origin.language, value=repeats))
    if invited:
        by_server = bool(place and place[1].invites)
        lines.append(await _tell(ctx, "new", invited, organizer, title, span, written, by_server))
    done = "Created" if place else "No calendar can be written to, so the person got a file to tap"
    result = " ".join([f"{done}: {span.for_the_model()}.", *lines[1:]]).replace("\\", "")
    return Done(
        result,
        _receipt(
            ctx,
            lines,
            [*_unseen(ctx, title, location, notes), *clashes],
            undoable=bool(place and not invited),
        ),
    )


async def _tell(
    ctx: ToolContext,
    what: str,
    attendees: list[str],
    organizer: str,
    title: str,
    span: Span,
    written: WrittenEvent,
    by_server: bool,
) -> Markdown:
    if by_server:
        return text("event_told_by_server", ctx.origin.language, names=", ".join(attendees))
    subject = ctx.label(f"event_subject_{what}", title=title)
    body = f"{title}\n{span.words(ctx.origin.language)} ({span.start.tzinfo})"
    return await saving.tell_attendees(ctx, attendees, organizer, subject, body, written["message"])


async def _changeable(ctx: ToolContext, event_id: str) -> CalendarEvent:
    event = await agenda.by_id(ctx, await required(ctx, ConnectionKind.CALENDAR), event_id)
    if not event.calendar.writable:
        raise ToolError(
            "its calendar is read-only here. The person can change it in their own app."
        )
    return event


def _moved(ctx: ToolContext, event: CalendarEvent, start: str, end: str) -> Span:
    zone, was = ctx.asker.person.zone(ctx.settings), event.span
    if end or not start:
        return Span.of_an_event(start or was.iso()[0], end or was.iso()[1], zone)
    begins = times.moment(start, zone)
    if was.all_day and isinstance(begins, datetime):
        raise ToolError("it is all-day, so give an `end` too.")
    if not isinstance(begins, datetime):  # another day, at the same time
        begins = datetime.combine(begins, was.start.timetz())
    return was.starting(instant(begins, zone))


async def _assess_change(
    ctx: ToolContext, declared: Tool, id: str, series: bool, **change: str | None
) -> Tool:
    event, language = await _changeable(ctx, id), ctx.origin.language
    if change and not event.is_own and event.others:
        raise ToolError("someone else organises it, and only they can change it.")
    if not event.others:
        return declared
    names, fields = ", ".join(event.others), {"when": event.span.words(language)}
    if change:
        span = _moved(ctx, event, change["start"] or "", change["end"] or "")
        fields |= {"new_time": span.words(language) if span != event.span else ""}
        fields |= {f"new_{name}": change[name] or "" for name in ("title", "location", "notes")}
    key = (
        "event_ask_change" if change else "event_ask_cancel" if event.is_own else "event_ask_leave"
    )
    question = Question(
        title=ctx.label(key, names=shorten(names, 250)),
        detail=_detail(ctx, event.title, **fields, attendees=names),
        notes=(ctx.label("event_card_series"),) if series and event.found["instance"] else (),
    )
    return _asking(declared, question)


async def _rewrite(
    ctx: ToolContext, event: CalendarEvent, what: str, span: Span, title: str, written: WrittenEvent
) -> list[str]:
    """Write a changed event. Returns what there is to say about attendees."""
    content = written["stored"].encode() if written["stored"] else None
    async with session(event.access) as server:
        await server.write(event.stored.url, content, event.stored)
        if not event.others:
            summary = ctx.label("event_undo_change", title=shorten(event.title, 60))
            await saving.remember(
                ctx, event.access, server, event.stored.url, event.stored, summary
            )
            return []
        by_server = (await server.home()).invites
    if not (event.is_own or by_server):
        return [text("event_organizer_not_told", ctx.origin.language)]
    organizer = event.found["organizer"]
    return [await _tell(ctx, what, event.others, organizer, title, span, written, by_server)]


@_writer(assess=_assess_change)
async def change_event(
    ctx: ToolContext,
    id: str,
    start: str = "",
    end: str = "",
    title: _Line = "",
    location: _Line | None = None,
    notes: _Notes | None = None,
    series: bool = False,
) -> Done:
    """Move or edit an event from list_events. With only `start`, it keeps its length. `series`
    changes every occurrence."""
    event = await _changeable(ctx, id)
    span, fields = _moved(ctx, event, start, end), Fields()
    if span != event.span:
        fields["start"], fields["end"] = span.iso()
    fields |= Fields(title=" ".join(title.split())) if title.strip() else Fields()
    fields |= Fields() if location is None else Fields(place=location)
    fields |= Fields() if notes is None else Fields(notes=notes)
    if not fields:
        raise ToolError("that would change nothing.")
    options = {"seen": event.found, "fields": fields, "whole": series}
    written = await _edit(ctx, event_changes.change, event.stored.content, **options)
    clashes, title = await _clashes(ctx, span, but=event), fields.get("title", event.title)
    told = await _rewrite(ctx, event, "changed", span, title, written)
    key = "event_series_changed" if series and event.found["instance"] else "event_changed"
    receipt = _receipt(
        ctx,
        [_said(ctx, key, title, span), *told],
        [*_unseen(ctx, fields.get("title", ""), location, notes), *clashes],
        undoable=not told,
    )
    return Done(f"Changed: {span.for_the_model()}. Its id has changed.", receipt)


@_writer(assess=_assess_change)
async def cancel_event(ctx: ToolContext, id: str, series: bool = False) -> Done:
    """Remove an event from list_events. `series` removes every occurrence."""
    event = await _changeable(ctx, id)
    options = {"seen": event.found, "whole": series}
    written = await _edit(ctx, event_changes.cancel, event.stored.content, **options)
    told = await _rewrite(ctx, event, "cancelled", event.span, event.title, written)
    key = "event_series_cancelled" if series and event.found["instance"] else "event_cancelled"
    lines = [_said(ctx, key, event.title, event.span), *told]
    return Done("Removed.", _receipt(ctx, lines, undoable=not told))
