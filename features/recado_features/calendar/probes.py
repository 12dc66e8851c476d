"""How a calendar is tried."""

from datetime import UTC, datetime, timedelta

from recado_core.text.markdown import shorten
from recado_features.accounts.access import Access
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.probes import Probe, Reached
from recado_features.calendar import feeds
from recado_features.calendar.calendar_servers import ConnectedCalendars


async def _read(access: Access) -> Reached:
    async with ConnectedCalendars(access).session() as server:
        calendars, now = await server.calendars(), datetime.now(UTC)
        first = min(calendars, key=lambda calendar: (calendar.is_feed, not calendar.is_own))
        fetched = await server.between(first, now, now + timedelta(minutes=1))
    names = [calendar.name for calendar in calendars]
    is_a_feed = first.is_feed and first.is_own
    own_name = shorten(feeds.name_of(fetched[0]), 40) if is_a_feed else ""
    return Reached(names, any(calendar.writable for calendar in calendars), own_name)


PROBE = Probe(ConnectionKind.CALENDAR, _read)
