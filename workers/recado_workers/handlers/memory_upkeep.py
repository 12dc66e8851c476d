"""What every worker does for memory, in the background."""

import asyncio
import logging

from recado_memory.embedder import Embedder
from recado_memory.errors import MemoryDown
from recado_workers import hooks
from recado_workers.services import Services

log = logging.getLogger(__name__)

LOAD_AFTER_SECONDS = 2.0  # the messages that waited for this start go first
_RETRY_SECONDS = 300


@hooks.standing_task
async def load_embedder(services: Services) -> None:
    await asyncio.sleep(LOAD_AFTER_SECONDS)
    try:
        await services.get(Embedder).load()
    except MemoryDown as error:
        log.warning("Recall is by full text only: %s", error)
    await asyncio.sleep(_RETRY_SECONDS)
