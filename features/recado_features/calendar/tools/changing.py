"""Moving and cancelling events. Whatever reaches other people waits for a tap."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Literal

from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, shorten
from recado_features.calendar import (
    agenda,
    event_changes,
    saving,
    showing,
    sources,
    splitting,
    telling,
    times,
    whom,
)
from recado_features.calendar.agenda import CalendarEvent
from recado_features.calendar.event_changes import Fields, WrittenEvent
from recado_features.calendar.saving import Saved
from recado_features.calendar.telling import News
from recado_features.calendar.times import Span
from recado_features.calendar.tools.creating import Line, Notes
from recado_tools.context import ToolContext
from recado_tools.formats.events import instant
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, InDoubt, Tool, ToolError, tool

_Extent = Literal["event", "event_following", "event_series"]  # how its texts' keys begin
_writer = partial(tool, Colour.GREEN, role=Role.MEMBER, family="calendar")


def _extent(event: CalendarEvent, series: bool, following: bool) -> _Extent:
    """Say how much of a series is meant. Where both are asked for, the past is spared."""
    if not event.found["instance"]:
        return "event"
    return "event_following" if following else "event_series" if series else "event"


async def _changeable(ctx: ToolContext, event_id: str) -> CalendarEvent:
    event = await agenda.by_id(ctx, await sources.required(ctx), event_id)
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


async def _assess(
    ctx: ToolContext, declared: Tool, id: str, series: bool, following: bool, **change: str | None
) -> Tool:
    event, language = await _changeable(ctx, id), ctx.origin.language
    if change and not event.is_own and event.others:
        raise ToolError("someone else organises it, and only they can change it.")
    extent = _extent(event, series, following)
    if extent == "event_following" and not event.is_own:
        raise ToolError("someone else organises it, so remove one occurrence, or all of it.")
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
        detail=showing.detail(ctx, event.title, **fields, attendees=names),
        notes=() if extent == "event" else (ctx.label(f"{extent}_card"),),
    )
    return showing.asking(declared, question)


async def _announce(
    ctx: ToolContext, event: CalendarEvent, saved: Saved, written: WrittenEvent, news: News
) -> list[Markdown]:
    """Tell the others in an event of a change. If there are none, it can be undone."""
    if not event.others:
        key = "event_undo_change" if saved.was else "event_undo_create"
        saved.remember(ctx, ctx.label(key, title=shorten(event.title, 60)))
        return []
    if not event.is_own:
        key = "event_left_to_server" if saved.server_invites else "event_organizer_not_told"
        return [text(key, ctx.origin.language, names=event.found["organizer"])]
    return (await telling.tell(ctx, replace(news, message=written["message"]), saved)).lines


async def _rewrite(
    ctx: ToolContext, event: CalendarEvent, written: WrittenEvent, news: News
) -> list[Markdown]:
    saved = await saving.save(event.source, event.stored.url, written["stored"], event.stored)
    return await _announce(ctx, event, saved, written, news)


async def _split(
    ctx: ToolContext, event: CalendarEvent, fields: Fields, news: News
) -> list[Markdown]:
    """End a series and begin its changed rest. The rest is written first, so none is ever lost."""
    options = {"seen": event.found, "fields": fields, "uid": f"{ctx.call}@recado"}
    parts = await saving.edited(ctx, splitting.split, event.stored.content, **options)
    if not (earlier := parts["earlier"]):
        return await _rewrite(ctx, event, parts["later"], news)
    url = event.calendar.url_for(ctx.call)
    begun = await saving.save(event.source, url, parts["later"]["stored"], None)
    try:
        ended = await saving.save(event.source, event.stored.url, earlier["stored"], event.stored)
    except InDoubt:
        raise
    except ToolError:
        await _take_back(begun)
        raise
    told = await _announce(ctx, event, ended, earlier, news)
    told += await _announce(ctx, event, begun, parts["later"], news)
    return list(dict.fromkeys(told))


async def _take_back(begun: Saved) -> None:
    try:
        await saving.save(begun.source, begun.url, None, begun.now)
    except ToolError as error:
        raise InDoubt(
            f"the new series was added, but the old one was not ended: {error}. List both."
        ) from None


@_writer(assess=_assess)
async def change_event(
    ctx: ToolContext,
    id: str,
    start: str = "",
    end: str = "",
    title: Line = "",
    location: Line | None = None,
    notes: Notes | None = None,
    series: bool = False,
    following: bool = False,
    people: Sequence[str] | None = None,
) -> Done:
    """Move or edit an event from list_events. With only `start`, it keeps its length. `following`
    changes the later occurrences too, and `series` even the past ones."""
    event = await _changeable(ctx, id)
    span, fields, extent = (
        _moved(ctx, event, start, end),
        Fields(),
        _extent(event, series, following),
    )
    if span != event.span:
        fields["start"], fields["end"] = span.iso()
    fields |= Fields(title=" ".join(title.split())) if title.strip() else Fields()
    fields |= Fields() if location is None else Fields(place=location)
    fields |= Fields() if notes is None else Fields(notes=notes)
    if people is not None and event.calendar.is_households:
        fields["people"] = whom.chosen(ctx, people)
    if not fields:
        raise ToolError("that would change nothing.")
    for_whom = fields.get("people", event.found["people"]) if event.calendar.is_households else None
    clashes = await showing.clashes(ctx, span, but=event, people=for_whom)
    title, names = fields.get("title", event.title), fields.get("people", {}).values()
    news = News(event.others, event.found["organizer"], "event_subject_changed", title, span)
    if extent == "event_following":
        told = await _split(ctx, event, fields, news)
    else:
        options = {"seen": event.found, "fields": fields, "whole": series}
        written = await saving.edited(ctx, event_changes.change, event.stored.content, **options)
        told = await _rewrite(ctx, event, written, news)
    receipt = showing.receipt(
        ctx,
        [
            showing.said(ctx, f"{extent}_changed", title, span),
            *showing.whose(ctx, event.calendar, names),
            *told,
        ],
        [*showing.unseen(ctx, fields.get("title", ""), location, notes), *clashes],
        undoable=not told,
    )
    return Done(f"Changed: {span.for_the_model()}. Its id has changed.", receipt)


@_writer(assess=_assess)
async def cancel_event(
    ctx: ToolContext, id: str, series: bool = False, following: bool = False
) -> Done:
    """Remove an event from list_events. `following` removes the later occurrences too, and `series`
    even the past ones."""
    event = await _changeable(ctx, id)
    extent, content = _extent(event, series, following), event.stored.content
    if extent == "event_following":
        written = await saving.edited(ctx, splitting.end, content, seen=event.found)
    else:
        options = {"seen": event.found, "whole": series}
        written = await saving.edited(ctx, event_changes.cancel, content, **options)
    organizer = event.found["organizer"]
    news = News(event.others, organizer, "event_subject_cancelled", event.title, event.span)
    told = await _rewrite(ctx, event, written, news)
    lines = [showing.said(ctx, f"{extent}_cancelled", event.title, event.span), *told]
    return Done("Removed.", showing.receipt(ctx, lines, undoable=not told))
