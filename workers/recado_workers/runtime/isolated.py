"""Drains one conversation in a process of its own, where dying harms no other turn."""

import asyncio
import sys

from recado_core.identity.ids import ConversationId
from recado_core.oversight.logs import start_logging
from recado_core.process.background import log_failure
from recado_core.settings import load_settings
from recado_workers.runtime.drain import drain
from recado_workers.runtime.loading import load_handlers
from recado_workers.runtime.services import Services


async def _main(conversation: ConversationId) -> int:
    settings = load_settings()
    start_logging(settings, "isolated")
    services = Services(settings)
    load_handlers()
    try:
        await drain(services, conversation)
    except Exception as error:  # noqa: BLE001 - logged here, so that secrets are removed
        log_failure(f"The work in {conversation}", error)
        return 1
    finally:
        await services.close()
    return 0


if __name__ == "__main__":
    sys.exit(asyncio.run(_main(ConversationId(sys.argv[1]))))
