"""Checks of everyone's mailboxes and calendars. Each is signed in to, and nothing is sent."""

import asyncio
from collections.abc import AsyncIterator

from recado_cli.doctor import Diagnosis, fault, ok, warning
from recado_core.identity import people
from recado_core.process.resources import Resources
from recado_features.accounts import connection
from recado_features.accounts.access import Access
from recado_features.accounts.connection import CONNECTIONS, Connection
from recado_features.accounts.probes import check_reading, check_sending
from recado_tools.tool import ToolError


async def check(resources: Resources) -> AsyncIterator[Diagnosis]:
    checks = [_check(resources, one, "") for one in connection.from_settings(resources.settings)]
    for person in await people.everyone(resources.store):
        theirs = await CONNECTIONS.of(resources.store, person.audience)
        checks += [_check(resources, one, person.name) for one in theirs]
    for finding in await asyncio.gather(*checks):
        yield finding


async def _check(resources: Resources, one: Connection, whose: str) -> Diagnosis:
    subject, access = f"{one.kind.title()} {one.name}", Access(resources, one)
    try:
        await check_reading(access)
        await check_sending(access)
    except ToolError as error:
        what = f"It does not work: {str(error).rstrip('.')}."
        if one.by_operator:
            return fault(subject, what, f"Run `recado init`, or check RECADO_{one.kind.upper()}_*.")
        # Only they can mend it, so it does not fail the installation.
        return warning(subject, what, f"{whose} can send /connect to connect it again.")
    return ok(subject, "It can be signed in to.")
