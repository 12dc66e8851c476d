"""Writing a change to a calendar, so that it can be undone."""

import hashlib
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from recado_core.errors import Unreadable
from recado_core.oversight import undo
from recado_features.calendar import RESTORE, Restore
from recado_features.calendar.calendars import CalendarSource, Stored
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError

log = logging.getLogger(__name__)
T = TypeVar("T")

_BOOKKEEPING = re.compile(rb"(DTSTAMP|LAST-MODIFIED|SEQUENCE|CREATED|PRODID|X-[\w-]+)[;:]")


@dataclass(frozen=True)
class Saved:
    """A write that has happened."""

    source: CalendarSource
    url: str
    was: Stored | None
    now: Stored | None  # as the server has it, which may have added to it
    server_invites: bool

    @property
    def is_deleted(self) -> bool:
        return self.now is None

    @property
    def content(self) -> bytes:
        """Give the event as it is, or as it last was."""
        latest = self.now or self.was
        return latest.content if latest else b""

    def remember(self, ctx: ToolContext, summary: str) -> None:
        """Let /undo take it back."""
        before = Restore(
            connection=self.source.id,
            url=self.url,
            was=self.was.content.decode(errors="replace") if self.was else None,
            became=digest(self.now),
        )
        undo.remember(ctx.batch, ctx.origin, RESTORE, before, summary)


async def save(source: CalendarSource, url: str, content: str | None, was: Stored | None) -> Saved:
    """Write an event, or delete it if there is no content."""
    now = Stored(url, "", content.encode()) if content else None
    async with source.session() as session:
        user = await session.user()
        await session.write(url, now.content if now else None, was)
        try:
            now = now and (await session.get(url) or now)
        except ToolError as error:  # it is written, and that must not look like a failure
            log.info("An event was written, but not read back: %s", error)
    return Saved(source, url, was, now, user.server_invites)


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


async def parsed(ctx: ToolContext, how: Callable[..., T], content: bytes, **options: Any) -> T:
    """Work on iCalendar data in a parser's process."""
    try:
        return await parse(ctx.resources, how, content, **options)
    except Unreadable as error:
        raise ToolError(f"{error}.") from None


async def edited(ctx: ToolContext, how: Callable[..., T], content: bytes, **options: Any) -> T:
    """Likewise, for work that needs the person's zone."""
    return await parsed(ctx, how, content, zone=ctx.asker.person.zone(ctx.settings).key, **options)


async def send_as_a_file(ctx: ToolContext, title: str, content: str) -> None:
    name = " ".join(re.sub(r"[^\w -]", " ", title).split())[:60] or "event"
    await outgoing.send(ctx, f"{name}.ics", content.encode())
