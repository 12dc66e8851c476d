"""The daily backup. It is made by a process of its own, which takes its memory with it."""

import asyncio
import logging
import time
from functools import partial

from recado_core.oversight import damage, health
from recado_core.process import children
from recado_core.storage import backups
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

log = logging.getLogger(__name__)

_LOOK_SECONDS = 600  # so none is made in the first ten minutes after a start
_DAY = 86_400
_RETRY_SECONDS = 3600


@hooks.every(_LOOK_SECONDS, at_start=False)
async def back_up(services: Services) -> None:
    store, settings, name = services.store, services.settings, backups.DATA.name
    latest = max((one.at for one in backups.listed(settings)), default=0)
    if not settings.backup_days or abs(time.time() - latest) < _DAY or await damage.noted(store):
        return
    if not await store.redis.set(backups.TRIED, 1, nx=True, ex=_RETRY_SECONDS):
        return  # another worker has it, or it failed a short while ago
    child = await children.spawn(
        children.python_module("recado_cli", "backup"),
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        _, said = await child.communicate()
    finally:
        await children.end(child, grace=1)
    if child.returncode == 0:
        return log.info("Made the daily backup in %s", settings.backups_dir)
    reason = services.redact(said.decode(errors="replace").strip())
    reason = reason or f"it ended with status {child.returncode}"
    log.error("The daily backup failed: %s", reason)
    health.count_failure(batch := store.batch(), name)
    await batch.commit()
    notice = partial(text, "backup_failed", reason=shorten(reason.splitlines()[-1], 300))
    await damage.tell_owners(store, settings, name, notice)
