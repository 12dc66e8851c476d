"""Adding an event. One that invites other people waits for a tap."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from recado_core.identity import caveats
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, shorten
from recado_features.accounts.access import connected
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import (
    destination,
    event_changes,
    saving,
    showing,
    sources,
    telling,
    whom,
)
from recado_features.calendar.destination import Destination
from recado_features.calendar.event_changes import Fields
from recado_features.calendar.telling import News
from recado_features.calendar.times import Span
from recado_features.mail import sending
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Colour, Effect, Tool, tool

Line = Annotated[str, Field(max_length=300)]
Notes = Annotated[str, Field(max_length=5000)]


async def _assess(
    ctx: ToolContext,
    declared: Tool,
    title: str,
    start: str,
    end: str,
    attendees: Sequence[str],
    **more: Any,
) -> Tool:
    if not ctx.origin.chat.private:
        await sources.required(ctx)
    span = Span.of_an_event(start, end, ctx.asker.person.zone(ctx.settings))
    if not (invited := ", ".join(sending.recipients(attendees))):
        return declared
    shown = {name: more[name] for name in ("location", "notes")}
    if place := await destination.choose(ctx, more["calendar"]):
        shown["calendar"] = place.name
    shown["repeat"] = await showing.outline(ctx, more["repeat"], span)
    when = span.words(ctx.origin.language)
    question = Question(
        title=ctx.label("event_ask_invite", names=shorten(invited, 250)),
        detail=showing.detail(ctx, title, when=when, attendees=invited, **shown),
    )
    return showing.asking(declared, question)


@tool(
    Colour.GREEN,
    role=Role.MEMBER,
    family="calendar",
    assess=_assess,
    effect=Effect.ADDS,
    asking=Asking(subject=("title", "attendees")),
)
async def create_event(
    ctx: ToolContext,
    title: Line,
    start: str,
    end: str,
    attendees: tuple[str, ...] = (),
    location: Line = "",
    notes: Notes = "",
    repeat: Line = "",
    calendar: str = "",
    people: Sequence[str] = (),
) -> Done:
    """Add an event. Dates without times make it all-day. `attendees` are addresses to invite.
    `repeat` is an RRULE. `calendar` "household" is the family's: `people` says whom it is for."""
    span = Span.of_an_event(start, end, ctx.asker.person.zone(ctx.settings))
    invited, place = sending.recipients(attendees), await destination.choose(ctx, calendar)
    organizer, (first, last) = await _organizer(ctx, place), span.iso()
    fields = Fields(title=" ".join(title.split()), start=first, end=last)
    fields |= Fields(place=location) if location else Fields()
    fields |= Fields(notes=notes) if notes else Fields()
    is_shared = bool(place and place.calendar.is_households)
    if for_whom := whom.chosen(ctx, people) if is_shared else {}:
        fields["people"] = for_whom
    options = {"fields": fields, "repeat": repeat, "organizer": organizer, "attendees": invited}
    uid = f"{ctx.call}@recado"
    written = await saving.edited(ctx, event_changes.create, b"", uid=uid, **options)
    clashes = await showing.clashes(ctx, span, people=for_whom if is_shared else None)
    repeats = await showing.outline(ctx, repeat, span)
    saved = None
    if place:
        saved = await saving.save(
            place.source, place.calendar.url_for(ctx.call), written["stored"], None
        )
        if not invited:
            saved.remember(ctx, ctx.label("event_undo_create", title=shorten(title, 60)))
        done = "Created"
        lines = [showing.said(ctx, "event_created", title, span, calendar=place.name)]
        lines += map(Markdown, showing.whose(ctx, place.calendar, for_whom.values()))
        if place.source.id == sources.kept_for_them(ctx).id:
            lines += await _for_their_phone(ctx, title, written["message"])
    else:
        done = "Not added, since no calendar can be written to. The person can tap to add it"
        lines = [await hand_over(ctx, fields, span, written["message"])]
    if repeats:
        lines.append(text("event_card_repeat", ctx.origin.language, value=repeats))
    if invited:
        news = News(invited, organizer, "event_subject_new", title, span, written["message"])
        lines += (await telling.tell(ctx, news, saved)).lines
    result = " ".join([f"{done}: {span.for_the_model()}.", *lines[1:]]).replace("\\", "")
    asides = [*showing.unseen(ctx, title, location, notes), *clashes]
    return Done(result, showing.receipt(ctx, lines, asides, undoable=bool(place and not invited)))


async def _for_their_phone(ctx: ToolContext, title: str, written: str) -> list[Markdown]:
    """Offer a way into their own app, from a calendar that only Recado has."""
    if await connected(ctx, ConnectionKind.CALENDAR):  # one that can only be read
        await saving.send_as_a_file(ctx, title, written.replace("METHOD:REQUEST", "METHOD:PUBLISH"))
        return [text("event_file_too", ctx.origin.language)]
    is_new = await caveats.is_new(ctx.batch, ctx.origin.account, "kept calendar")
    return [text("event_kept_here", ctx.origin.language)] if is_new else []


async def _organizer(ctx: ToolContext, place: Destination | None) -> str:
    mailboxes = [mailbox.name for mailbox in await connected(ctx, ConnectionKind.MAIL)]
    known = [place.user.address if place else "", *mailboxes]
    return next(filter(None, known), "unknown@invalid")  # an invitation must name one


async def hand_over(ctx: ToolContext, fields: Fields, span: Span, written: str) -> Markdown:
    """Give the person an event to add for themselves, and say so."""
    if link := await destination.google_link(ctx, fields, span, written):
        return showing.said(ctx, "event_as_a_link", fields["title"], span, url=Markdown(link))
    await saving.send_as_a_file(
        ctx, fields["title"], written.replace("METHOD:REQUEST", "METHOD:PUBLISH")
    )
    return showing.said(ctx, "event_as_a_file", fields["title"], span)
