"""Calendars, whatever keeps them. A kind of calendar is a `CalendarSource` and its session."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from recado_tools.tool import ToolError


@dataclass(frozen=True)
class Calendar:
    url: str  # its events' addresses are under it
    name: str
    writable: bool = False
    is_feed: bool = False
    is_own: bool = True  # and not one that someone shares with them
    is_default: bool = False
    is_households: bool = False

    def url_for(self, name: str) -> str:
        return f"{self.url.rstrip('/')}/{name}.ics"


@dataclass(frozen=True)
class Stored:
    """A calendar object: one event, or a series with its exceptions. A feed is one as a whole."""

    url: str
    etag: str
    content: bytes  # iCalendar, in UTF-8
    is_trusted: bool = False  # only its people's own words are in it


@dataclass(frozen=True)
class CalendarUser:
    """The person, as a source knows them."""

    address: str = ""  # their mail address
    aliases: frozenset[str] = frozenset()  # all that stands for them in an event, in lower case
    server_invites: bool = False  # the source offers to write to attendees itself (RFC 6638)


class ChangedMeanwhile(ToolError):
    def __init__(self) -> None:
        super().__init__("it was changed elsewhere meanwhile, so it was left alone. List it again.")


class CalendarSession(Protocol):
    """Reading and writing a source's events. Each method may raise `ToolError`."""

    async def user(self) -> CalendarUser: ...

    async def calendars(self) -> list[Calendar]: ...

    async def between(self, calendar: Calendar, start: datetime, end: datetime) -> list[Stored]:
        """Fetch all that has an occurrence then, and perhaps more."""

    async def get(self, url: str) -> Stored | None: ...

    async def write(self, url: str, content: bytes | None, was: Stored | None) -> None:
        """Write an event if it is still as it `was`, or raise `ChangedMeanwhile`.

        With no content, it is deleted.
        """


class CalendarSource(Protocol):
    """A place that keeps calendars."""

    @property
    def id(self) -> str:
        """Give the name by which an undo finds it again."""

    @property
    def name(self) -> str: ...

    def session(self) -> AbstractAsyncContextManager[CalendarSession]: ...
