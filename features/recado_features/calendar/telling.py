"""Telling the others in an event: by the calendar's server, or else by mail (RFC 6047)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown
from recado_features.accounts.access import connected
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import invitations, saving
from recado_features.calendar.saving import Saved
from recado_features.calendar.times import Span
from recado_features.mail import sending
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError


@dataclass(frozen=True)
class News:
    """What some people are to be told of an event."""

    to: Sequence[str]
    sender: str  # the person's address in the event
    subject: str  # a text's key
    title: str
    span: Span
    message: str = ""  # iCalendar


@dataclass(frozen=True)
class Told:
    lines: list[Markdown]  # that say how it went
    missed: bool = False  # someone is known not to have been told


async def tell(ctx: ToolContext, news: News, saved: Saved | None) -> Told:
    """Mail those whom the server did not reach, and say who was told and how.

    A server that offers to send invitations may still fail to, and notes that in the event.
    """
    language, lines, left = ctx.origin.language, [], list(news.to)
    if saved and saved.server_invites:
        codes = await _deliveries(ctx, saved)
        sent = [name for name in left if codes.get(name.lower(), "").startswith(("1", "2"))]
        left = [name for name in left if codes.get(name.lower(), "").startswith(("3", "4", "5"))]
        sent = [] if saved.is_deleted else sent  # those codes are of the message before
        unsure = [name for name in news.to if name not in (*sent, *left)]
        for key, names in (("event_told_by_server", sent), ("event_left_to_server", unsure)):
            if names:
                lines.append(text(key, language, names=", ".join(names)))
    mailed = await _by_mail(ctx, news, left) if left else Told([])
    return Told([*lines, *mailed.lines], mailed.missed)


async def _deliveries(ctx: ToolContext, saved: Saved) -> dict[str, str]:
    try:
        return await saving.parsed(ctx, invitations.deliveries, saved.content)
    except ToolError:  # nothing is known then, and the person is told just that
        return {}


async def _by_mail(ctx: ToolContext, news: News, names: list[str]) -> Told:
    language, subject = ctx.origin.language, ctx.label(news.subject, title=news.title)
    mailboxes = await connected(ctx, ConnectionKind.MAIL)
    mailboxes.sort(key=lambda mailbox: mailbox.name.lower() != news.sender.lower())
    to, missed = [name for name in names if "@" in name], names
    why: object = ctx.label("event_no_mail")
    try:
        if mailboxes and to:
            body = f"{news.title}\n{news.span.words(language)} ({news.span.start.tzinfo})"
            message = sending.new_message(ctx, mailboxes[0], subject, body, about=news.message)
            message["To"] = ", ".join(to := sending.recipients(to))
            method = re.findall(r"(?m)^METHOD:(\w+)", news.message)[0]
            message.add_alternative(news.message, subtype="calendar", params={"method": method})
            refused = await sending.send(ctx, mailboxes[0], message, to)
            missed = [name for name in names if name in refused or "@" not in name]
        why = ctx.label("event_address_refused") if mailboxes else why
    except sending.MayHaveGone:
        return Told([text("event_perhaps_told", language)])
    except ToolError as error:
        why = error
    lines = []
    if told := [name for name in names if name not in missed]:
        lines.append(text("event_told", language, names=", ".join(told)))
    if missed:
        await saving.send_as_a_file(ctx, subject, news.message)
        lines.append(text("event_not_told", language, names=", ".join(missed), why=why))
    return Told(lines, bool(missed))
