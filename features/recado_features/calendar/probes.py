"""How a calendar is tried."""

from datetime import UTC, datetime, timedelta

from recado_features.accounts.access import Access
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.probes import Probe, Reached
from recado_features.calendar.calendar_servers import session


async def _read(access: Access) -> Reached:
    async with session(access) as server:
        calendars, now = await server.calendars(), datetime.now(UTC)
        await server.between(calendars[0], now, now + timedelta(minutes=1))
    names = [calendar.name for calendar in calendars]
    return Reached(names, any(calendar.writable for calendar in calendars))


PROBE = Probe(ConnectionKind.CALENDAR, _read)
