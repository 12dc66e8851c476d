"""Trying a connection: when it is made, from time to time, and for the doctor."""

from datetime import UTC, datetime, timedelta

from recado_core.connections.connection import Kind
from recado_tools.connections import calendar_servers
from recado_tools.connections.access import Access
from recado_tools.connections.folders import INBOX
from recado_tools.connections.mail_servers import with_imap, with_smtp


async def check_reading(access: Access) -> list[calendar_servers.Calendar]:
    """Returns its calendars, if it has any. Raises `ToolError`."""
    if access.connection.kind is Kind.MAIL:
        await with_imap(access, lambda client: client.select_folder(INBOX, readonly=True))
        return []
    async with calendar_servers.session(access) as server:
        found, now = await server.calendars(), datetime.now(UTC)
        await server.between(found[0], now, now + timedelta(minutes=1))
        return found


async def check_sending(access: Access) -> None:
    """It signs in, and sends nothing. Raises `ToolError`."""
    if access.connection.kind is Kind.MAIL:
        await with_smtp(access, lambda _: None)
