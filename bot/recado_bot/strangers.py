"""What someone without access gets: one short message a day."""

import logging

from recado_bot.admission import app_language
from recado_core import outbox
from recado_core.messages import Incoming, Outgoing
from recado_core.settings import Settings
from recado_core.store import Batch
from recado_core.texts import text

log = logging.getLogger(__name__)


async def turn_away(batch: Batch, settings: Settings, message: Incoming) -> None:
    account = message.sender.account
    if await batch.store.redis.exists(f"stranger:{account}"):
        return
    log.info("Turned %s away. RECADO_OWNERS or RECADO_ALLOW lets them in.", account)
    batch.add("SET", f"stranger:{account}", 1, "EX", 86_400)
    notice = text("stranger", app_language(message.sender), account=account)
    outbox.send(batch, Outgoing(chat=message.chat, text=notice))
