"""Answering an invitation, from the calendar or from a mail. It always waits for a tap."""

import hashlib
import re
from dataclasses import dataclass
from typing import Literal

from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, shorten
from recado_core.transcript import Mark
from recado_features.accounts import access
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import (
    agenda,
    destination,
    invitations,
    saving,
    showing,
    sources,
    telling,
)
from recado_features.calendar.agenda import CalendarEvent
from recado_features.calendar.event_changes import Fields
from recado_features.calendar.saving import Saved
from recado_features.calendar.telling import News
from recado_features.calendar.times import Span
from recado_features.calendar.tools.creating import hand_over
from recado_features.mail import opening, tidying
from recado_features.mail.mailbox import is_mail_id
from recado_tools.context import ToolContext
from recado_tools.formats import events
from recado_tools.formats.events import Occurrence
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Colour, ToolError, tool

_Answer = Literal["yes", "no", "maybe"]
_MISSED = "MISSED"  # in place of an answer that did not reach the organiser
_REMEMBERED_SECONDS = 90 * 86_400


@dataclass(frozen=True)
class _Invited:
    """An invitation that a person can answer."""

    found: Occurrence
    span: Span
    content: bytes
    own: list[str]  # the person's addresses. The first is the one that was invited
    event: CalendarEvent | None  # if one of their calendars has it
    only_this: bool  # of a series

    @property
    def is_kept(self) -> bool:
        """Say whether a calendar that we can write to holds it, and so will hold the answer."""
        return bool(self.event and self.event.calendar.writable)

    def key(self, ctx: ToolContext) -> str:
        """Name the answer that was last sent, which a calendar does not always keep."""
        asked = [ctx.origin.audience, self.found["uid"], self.found["start"], self.only_this]
        return f"calendar:answered:{hashlib.sha256(repr(asked).encode()).hexdigest()[:32]}"


def _invited(found: Occurrence, own: frozenset[str], receiver: str = "") -> list[str]:
    """Order a person's addresses so that the invited one is first."""
    if not found["organizer"] or found["organizer"] in own:
        raise ToolError("no one has invited them to it, so there is nothing to answer.")
    if not (asked := [name for name in found["attendees"] if name in own] or [receiver])[0]:
        raise ToolError("they are not among its guests, so there is nothing to answer.")
    return [*asked, *sorted(own)]


async def _from_the_calendar(ctx: ToolContext, event_id: str, only_this: bool) -> _Invited:
    event = await agenda.by_id(ctx, await sources.required(ctx), event_id)
    content = event.stored.content
    if event.calendar.is_feed:
        uid = event.found["uid"]
        content = (await saving.parsed(ctx, events.one_series, content, uid=uid)).encode()
    own = _invited(event.found, event.own)
    return _Invited(event.found, event.span, content, own, event, only_this)


async def _require_current(ctx: ToolContext, mail_id: str, mailed: invitations.Invitation) -> None:
    uid = mailed["first"]["uid"].encode()
    for later_id, content in (await opening.later_invitations(ctx, mail_id)).items():
        if uid not in re.sub(rb"\r?\n[ \t]", b"", content):
            continue
        later = await saving.edited(ctx, invitations.read, content)
        if invitations.outdates(later, mailed):
            what = "cancels" if later["method"] == "CANCEL" else "changes"
            raise ToolError(f"nothing was sent: the later mail {later_id} {what} it. Read that.")


async def _from_a_mail(ctx: ToolContext, mail_id: str, only_this: bool) -> _Invited:
    receiver, content = await opening.invitation(ctx, mail_id)
    mailed = await saving.edited(ctx, invitations.read, content)
    if mailed["method"] == "CANCEL":
        raise ToolError(
            "that mail cancels the event. If their calendar still has it, cancel_event."
        )
    if mailed["method"] != "REQUEST":
        raise ToolError("what that mail holds asks for no answer. create_event can add it.")
    await _require_current(ctx, mail_id, mailed)
    found, zone = mailed["first"], ctx.asker.person.zone(ctx.settings)
    span, mailboxes = agenda.span_of(found, zone), await access.connected(ctx, ConnectionKind.MAIL)
    own = frozenset(mailbox.name.lower() for mailbox in mailboxes)
    event = await agenda.copy_of(ctx, await sources.connected(ctx), found, span)
    if event is None or not event.calendar.writable:
        return _Invited(found, span, content, _invited(found, own, receiver.lower()), event, False)
    addresses = _invited(found, event.own, receiver.lower())
    kept = await saving.edited(ctx, invitations.read, event.stored.content)
    if mailed["sequence"] > kept["sequence"] and not mailed["is_part"]:  # the calendar is behind
        return _Invited(found, span, content, addresses, event, False)
    only_this = only_this or mailed["is_part"]
    return _Invited(event.found, event.span, event.stored.content, addresses, event, only_this)


async def _unanswered(ctx: ToolContext, id: str, answer: str, only_this: bool) -> _Invited:
    """Find an invitation, unless it has that answer already."""
    invited = await (_from_a_mail if is_mail_id(id) else _from_the_calendar)(ctx, id, only_this)
    given = invited.found["attendees"].get(invited.own[0], "").upper()
    sent = await ctx.store.redis.get(invited.key(ctx))
    if sent == _MISSED or (sent and not invited.is_kept):
        given = sent
    if given == invitations.ANSWERS[answer]:
        raise ToolError("they have given that answer already, so nothing was sent.")
    return invited


async def _card(ctx: ToolContext, id: str, answer: str, only_this: bool, calendar: str) -> Question:
    invited = await _unanswered(ctx, id, answer, only_this)
    if not invited.event and answer != "no":
        await destination.choose(ctx, calendar)  # so that any doubt about it is settled first
    found, when = invited.found, invited.span.words(ctx.origin.language)
    is_for_all = found["instance"] and not invited.only_this
    title, place = shorten(found["title"], 200), shorten(found["place"], 200)
    return Question(
        title=ctx.label(f"invitation_ask_{answer}", name=shorten(found["organizer"], 250)),
        detail=showing.detail(ctx, title or "—", when=when, location=place),
        notes=(ctx.label("event_series_card"),) if is_for_all else (),
    )


@tool(
    Colour.RED,
    marks=[Mark.OUTWARD],
    role=Role.MEMBER,
    family="calendar",
    asking=Asking(plan=_card, always=True),
)
async def answer_invitation(
    ctx: ToolContext, id: str, answer: _Answer, only_this: bool = False, calendar: str = ""
) -> Done:
    """Answer an invitation, by an event's id or a mail's. `only_this` is for one of a series."""
    invited = await _unanswered(ctx, id, answer, only_this)
    found, span, title = invited.found, invited.span, invited.found["title"] or "—"
    written = await saving.edited(
        ctx,
        invitations.answer,
        invited.content,
        own=invited.own,
        answer=answer,
        only=found if invited.only_this else None,
        by_mail=not invited.is_kept,
    )
    lines = [showing.said(ctx, f"invitation_{answer}", title, span)]
    clashes = [] if answer == "no" else await showing.clashes(ctx, span, but=invited.event)
    saved: Saved | None = None
    if invited.event and invited.is_kept:
        stored = invited.event.stored
        saved = await saving.save(invited.event.source, stored.url, written["stored"], stored)
    elif not invited.event and answer != "no":
        lines.append(await _add(ctx, invited, str(written["stored"]), calendar))
    subject = f"invitation_subject_{answer}"
    news = News([found["organizer"]], invited.own[0], subject, title, span, written["message"])
    told = await telling.tell(ctx, news, saved)
    sent = _MISSED if told.missed else invitations.ANSWERS[answer]
    ctx.batch.add("SET", invited.key(ctx), sent, "EX", _REMEMBERED_SECONDS)
    if is_mail_id(id) and not told.missed:
        await tidying.mark_answered(ctx, id)
    result = "The organiser could not be told." if told.missed else "Answered."
    return Done(result, showing.receipt(ctx, [*lines, *told.lines], clashes, undoable=False))


async def _add(ctx: ToolContext, invited: _Invited, content: str, calendar: str) -> Markdown:
    """Put an event that came by mail in their calendar. If that fails, the answer still goes."""
    found, span, language = invited.found, invited.span, ctx.origin.language
    try:
        if place := await destination.choose(ctx, calendar):
            await saving.save(place.source, place.calendar.url_for(ctx.call), content, None)
            return text("invitation_added", language, calendar=place.name)
    except ToolError as error:
        await saving.send_as_a_file(ctx, found["title"], content)
        return text("invitation_not_added", language, why=error)
    fields = Fields(title=found["title"] or "—", place=found["place"])
    return await hand_over(ctx, fields, span, content)
