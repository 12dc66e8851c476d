"""The job that RQ performs: drain one conversation.

Run as a module, it does the same in a process of its own, where dying harms no other turn.
"""

import asyncio
import sys
from collections.abc import Callable
from contextvars import ContextVar

from recado_core.identity.ids import ConversationId
from recado_core.oversight.logs import start_logging
from recado_core.process.background import log_failure
from recado_core.settings import load_settings
from recado_workers.runtime.drain import drain
from recado_workers.runtime.loading import load_handlers
from recado_workers.runtime.services import Services

# Our own RQ threads set this, so that all their turns share one event loop and its connections.
shared_loop: ContextVar[Callable[[ConversationId], None] | None] = ContextVar(
    "shared_loop", default=None
)


def drain_conversation(conversation: ConversationId) -> None:
    """Do all the work that waits in a conversation, under its lease."""
    if hand_over := shared_loop.get():
        hand_over(conversation)
    elif not asyncio.run(_drain_alone(conversation)):
        sys.exit(1)


async def _drain_alone(conversation: ConversationId) -> bool:
    settings = load_settings()
    start_logging(settings, "isolated")
    load_handlers()
    async with Services(settings) as services:
        try:
            await drain(services, conversation)
        except Exception as error:  # noqa: BLE001 - logged here, so that secrets are removed
            log_failure(f"The work in {conversation}", error)
            return False
    return True


if __name__ == "__main__":
    drain_conversation(ConversationId(sys.argv[1]))
