"""Putting all the dates of a letter in a calendar at once, each with the sentence that it is from."""

import asyncio
import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from recado_core.errors import Unreadable
from recado_core.people import Role
from recado_core.text.catalogue import plain, text
from recado_core.text.markdown import shorten
from recado_features.accounts import strangers
from recado_features.calendar import (
    agenda,
    destination,
    event_changes,
    letters,
    saving,
    showing,
    sources,
    whom,
)
from recado_features.calendar.agenda import CalendarEvent
from recado_features.calendar.calendars import ChangedMeanwhile
from recado_features.calendar.destination import Destination
from recado_features.calendar.event_changes import Fields
from recado_features.calendar.times import Span
from recado_features.mail import opening
from recado_features.mail.mailbox import is_mail_id
from recado_tools.context import ToolContext
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.documents.pdf.reading import SCANNED_PAGE
from recado_tools.documents.reading import text_of
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, ToolError, tool
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach

log = logging.getLogger(__name__)

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)


class LetterDate(BaseModel):
    title: str = Field(min_length=1, max_length=100)
    start: str
    end: str = Field("", description="for several days, the last one")
    quote: str = Field(min_length=1, max_length=300, description="its sentence, word for word")
    location: str = Field("", max_length=100)


@dataclass(frozen=True)
class _Letter:
    text: str
    is_all_text: bool  # otherwise a quote may be from a picture, where it cannot be looked for


@tool(Colour.GREEN, role=Role.MEMBER, family="calendar")
async def add_dates(
    ctx: ToolContext,
    source: str,
    dates: Annotated[list[LetterDate], Field(min_length=1, max_length=40)],
    people: Sequence[str] = (),
    calendar: str = "",
    attachment: str = "",
    confirmed: bool = False,
) -> Done:
    """Add all the dates of a letter, by default to the household's calendar. `source` is its file
    or photo, or a mail's id, with `attachment` if it is in one. `people`: whom they are for.
    `confirmed` only once the person has settled a date that you were told to ask about."""
    letter, zone = await _read(ctx, source, attachment), ctx.asker.person.zone(ctx.settings)
    unfound = [one for one in dates if not letters.holds(letter.text, one.quote)]
    if unfound and letter.is_all_text:
        quotes = "; ".join(f"“{one.quote}”" for one in unfound)
        raise ToolError(f"nothing was added. These are not in the source word for word: {quotes}")
    place = await destination.choose(ctx, calendar or ("household" if ctx.asker.home else ""))
    place = place or (await destination.places_in(sources.kept_for_them(ctx)))[0]
    for_whom = whom.chosen(ctx, people) if place.calendar.is_households else {}
    planned = sorted(
        ((_span(one, zone), one) for one in dates), key=lambda pair: pair[0].start.timestamp()
    )
    whole = Span(planned[0][0].start - _WEEK, max(span.end for span, _ in planned) + _WEEK)
    known = await agenda.between(ctx, [place.source], whole)
    if known.failed:
        raise known.failed[0][1]
    unmatched = [e for e in known.events if not any(_is_the_same(e, *pair) for pair in planned)]
    lines, clashes, questions, alike, marks = [], [], [], Counter[str](), Counter[str]()
    for span, one in planned:
        last = (span.end - _DAY if span.all_day else span.end).date()
        doubt = letters.doubt(one.quote, span.start.date(), last, letter=letter.text)
        name = f"{span.iso()[0]} {' '.join(letters.tokens(one.quote))}"
        alike[name] += 1
        same = [event for event in known.events if _is_the_same(event, span, one)]
        settled = [event for event in unmatched if doubt and _is_settled_as(event, span, one)]
        if same or settled:
            mark = await _also_for(ctx, (same or settled)[0], for_whom)
            span = span if same else settled[0].span
        elif doubt and not confirmed:
            mark = "doubted"
            questions.append(f"{one.title}: {doubt}")
        else:
            clashes += await _clashes(ctx, place, span, for_whom)
            mark = await _add(ctx, place, span, one, for_whom, f"{name} {alike[name]}")
        marks[mark] += 1
        line: str = showing.said(ctx, f"letter_{mark}", one.title, span)
        line += f" · {strangers.shown(one.location, 100)}" if one.location else ""
        lines.append(f"{line}\n> {strangers.shown(one.quote, 300)}")
    language, added = ctx.origin.language, marks["added"]
    heading = text(
        "letter_heading" if added else "letter_heading_none",
        language,
        count=added,
        calendar=place.name,
    )
    if marks["widened"] and not added:
        names = ", ".join(for_whom.values())
        heading = text("letter_heading_widened", language, names=names, calendar=place.name)
    notes = showing.whose(ctx, place.calendar, for_whom.values())
    notes += [text("letter_unchecked", language)] if unfound else []
    result = f"{added} of {len(dates)} were added, and they were shown each."
    if there := marks["known"] + marks["widened"]:
        result += (
            f" {there} were there already, {marks['widened']} of them now for these people too."
        )
    if questions:
        result += " These were not, so ask which day is meant: " + "; ".join(questions)
    shown = "\n\n".join([heading, *lines, "\n".join(notes)]).strip()
    undoable = added + marks["widened"] > 0
    return Done(result, showing.receipt(ctx, [shown], [*dict.fromkeys(clashes)], undoable=undoable))


def _span(one: LetterDate, zone: ZoneInfo) -> Span:
    span = Span.of_an_event(one.start, one.end or one.start, zone)
    if (
        span.all_day and one.end and one.end.strip() != one.start.strip()
    ):  # a letter names the last day
        return Span(span.start, span.end + _DAY, all_day=True)
    return span


def _has_the_sentence(event: CalendarEvent, one: LetterDate) -> bool:
    notes = event.found["notes"]
    return letters.holds(notes, one.quote) or letters.holds(one.quote, notes)


def _is_the_same(event: CalendarEvent, span: Span, one: LetterDate) -> bool:
    """Another reader may give the same date another title, or quote more or less of its sentence."""
    is_same_day = event.span.start.date() == span.start.date()
    is_same_time = event.span.all_day or span.all_day or event.span.start == span.start
    is_alike = _has_the_sentence(event, one) or plain(event.title) == plain(one.title)
    return is_same_day and is_same_time and is_alike


def _is_settled_as(event: CalendarEvent, span: Span, one: LetterDate) -> bool:
    """Say whether someone has already put a doubtful date on a day near it."""
    return _has_the_sentence(event, one) and abs(event.span.start - span.start) < _WEEK


async def _clashes(
    ctx: ToolContext, place: Destination, span: Span, for_whom: dict[str, str]
) -> list[str]:
    lasting = Span(span.start, max(span.end, span.start + timedelta(minutes=1)), span.all_day)
    return await showing.clashes(
        ctx, lasting, people=for_whom if place.calendar.is_households else None
    )


async def _also_for(ctx: ToolContext, event: CalendarEvent, for_whom: dict[str, str]) -> str:
    """Make an event that is there already one for these people too, as with a second child."""
    so_far = event.found["people"]  # with none, it is for all
    if not (ctx.asker.home and so_far) or {*for_whom} <= {*so_far}:
        return "known"
    names = whom.names_by_key(ctx.asker.home)
    fields = Fields(people={key: names.get(key, key) for key in so_far} | for_whom)
    options = {"seen": event.found, "fields": fields, "whole": False}
    written = await saving.edited(ctx, event_changes.change, event.stored.content, **options)
    try:
        saved = await saving.save(event.source, event.stored.url, written["stored"], event.stored)
    except ToolError as error:  # as in `_add`
        log.warning("A letter's date was not changed: %s", error)
        return "failed"
    saved.remember(ctx, ctx.label("event_undo_change", title=shorten(event.title, 60)))
    return "widened"


async def _add(
    ctx: ToolContext,
    place: Destination,
    span: Span,
    one: LetterDate,
    for_whom: dict[str, str],
    name: str,
) -> str:
    """Write an event under a name that comes from its sentence, so two at once make it once."""
    name, (start, end) = hashlib.sha256(name.encode()).hexdigest()[:24], span.iso()
    fields = Fields(title=" ".join(one.title.split()), start=start, end=end, notes=one.quote)
    fields |= Fields(place=one.location) if one.location else Fields()
    fields |= Fields(people=for_whom) if for_whom else Fields()
    options = {"uid": f"{name}@recado", "repeat": "", "organizer": "", "attendees": []}
    written = await saving.edited(ctx, event_changes.create, b"", fields=fields, **options)
    try:
        saved = await saving.save(
            place.source, place.calendar.url_for(name), written["stored"], None
        )
    except ChangedMeanwhile:
        return "known"
    except ToolError as error:  # those before it are written, and need their receipt and their undo
        log.warning("A letter's date was not added: %s", error)
        return "failed"
    saved.remember(ctx, ctx.label("event_undo_create", title=shorten(one.title, 60)))
    return "added"


async def _read(ctx: ToolContext, source: str, attachment: str) -> _Letter:
    if is_mail_id(source) and not attachment:
        return _Letter(await opening.words_of(ctx, source), is_all_text=True)
    if is_mail_id(source):
        content, name = await opening.attached(ctx, source, attachment), attachment
    else:
        real = Reach.of(ctx).resolve(source)
        content, name = await asyncio.to_thread(textfiles.read_bytes, real), real.name
    try:
        if kind_of(content, name) in (FileKind.PICTURE, FileKind.RECORDING):
            return _Letter("", is_all_text=False)
        words = await text_of(ctx.resources, content, name)
    except Unreadable as error:
        raise ToolError(f"{name} cannot be read: {error}.") from None
    return _Letter(words, is_all_text=not SCANNED_PAGE.search(words))
