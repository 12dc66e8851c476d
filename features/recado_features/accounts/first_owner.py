"""What the steps for mail and the calendar share."""

import asyncio
from collections.abc import Callable

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Changes, Setup
from recado_core.errors import SetupError
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_features.accounts import connection
from recado_features.accounts.connection import ConnectionKind


def connect(setup: Setup, kind: ConnectionKind, ask: Callable[[], Changes]) -> None:
    """Saves the first answers that work. Those that connect nothing always do."""

    def attempt() -> tuple[Changes, bool]:
        with setup.trying(changes := ask()) as settings:
            return changes, asyncio.run(_check(settings, kind))

    changes, connected = prompts.until_right(attempt)
    setup.save(changes)
    prompts.good("It works." if connected else "Not connected. /connect does it from the chat.")


async def _check(settings: Settings, kind: ConnectionKind) -> bool:
    from recado_features.accounts.access import Access
    from recado_features.accounts.probes import check_reading, check_sending
    from recado_tools.tool import ToolError

    found = [one for one in connection.from_settings(settings) if one.kind is kind]
    async with Resources(settings) as resources:
        for one in found:
            try:
                await check_reading(Access(resources, one))
                await check_sending(Access(resources, one))
            except ToolError as error:
                raise SetupError(f"It does not work: {str(error).rstrip('.')}.") from None
    return bool(found)
