"""The sources of calendars that a request may use."""

from recado_core.storage.collection import Scope
from recado_features.accounts import access
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar.calendar_servers import ConnectedCalendars
from recado_features.calendar.calendars import CalendarSource

_KIND = ConnectionKind.CALENDAR


async def connected(scope: Scope, *, patient: bool = False) -> list[CalendarSource]:
    """List the asker's sources. `patient` is for work that no one waits for."""
    return [*map(ConnectedCalendars, await access.connected(scope, _KIND, patient=patient))]


async def polled(scope: Scope) -> list[CalendarSource]:
    """List them for a frequent check, without those whose password is refused."""
    return [*map(ConnectedCalendars, await access.polled(scope, _KIND))]


async def required(scope: Scope) -> list[CalendarSource]:
    """List them for a tool that needs one. Raises `ToolError` if there is none."""
    return [*map(ConnectedCalendars, await access.required(scope, _KIND))]
