"""Writing a change to a calendar, so that it can be undone, and telling those who are invited."""

import hashlib
import re

from recado_core.oversight import undo
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown
from recado_features.accounts.access import Access, connected
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import RESTORE, Restore
from recado_features.calendar.calendar_servers import CalendarServer, Stored
from recado_features.mail import sending
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError

_BOOKKEEPING = re.compile(rb"(DTSTAMP|LAST-MODIFIED|SEQUENCE|CREATED|PRODID|X-[\w-]+)[;:]")


def digest(stored: Stored | None) -> str | None:
    """Hash what an event says.

    A server may give the same event another ETag, or another order of lines.
    """
    if stored is None:
        return None
    lines = re.sub(rb"\r?\n[ \t]", b"", stored.content).splitlines()
    return hashlib.sha256(
        b"\n".join(sorted(x for x in lines if not _BOOKKEEPING.match(x)))
    ).hexdigest()


async def remember(
    ctx: ToolContext,
    access: Access,
    server: CalendarServer,
    url: str,
    was: Stored | None,
    summary: str,
) -> None:
    before = Restore(
        connection=access.connection.id,
        url=url,
        was=was.content.decode(errors="replace") if was else None,
        became=digest(await server.get(url)),
    )
    undo.remember(ctx.batch, ctx.origin, RESTORE, before, summary)


async def send_as_a_file(ctx: ToolContext, title: str, content: str) -> None:
    name = " ".join(re.sub(r"[^\w -]", " ", title).split())[:60] or "event"
    await outgoing.send(ctx, f"{name}.ics", content.encode())


async def tell_attendees(
    ctx: ToolContext, attendees: list[str], organizer: str, subject: str, body: str, content: str
) -> Markdown:
    """Tell attendees by mail (RFC 6047), where the calendar's server does not.

    Returns how it went.
    """
    language, mailboxes = ctx.origin.language, await connected(ctx, ConnectionKind.MAIL)
    mailboxes.sort(key=lambda one: one.connection.name.lower() != organizer.lower())
    try:
        if not mailboxes:
            raise ToolError("no mail is connected")
        to = sending.recipients(attendees)
        message = sending.new_message(ctx, mailboxes[0], subject, body)
        message["To"] = ", ".join(to)
        method = "CANCEL" if "\nMETHOD:CANCEL" in content else "REQUEST"
        message.add_alternative(content, subtype="calendar", params={"method": method})
        missed = await sending.send(ctx, mailboxes[0], message, to)
    except sending.MayHaveGone:
        return text("event_perhaps_told", language)
    except ToolError:
        missed = attendees
    if not missed:
        return text("event_told", language, names=", ".join(attendees))
    await send_as_a_file(ctx, subject, content)
    return text("event_not_told", language, names=", ".join(missed))
