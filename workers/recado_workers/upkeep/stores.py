"""Looking for damage and a full disk, and telling the owners."""

import asyncio
import time
from functools import partial

from recado_core.oversight import damage
from recado_core.storage import disk, repairs
from recado_core.text.catalogue import text
from recado_memory import server, shelves, tally
from recado_memory.chroma import Failing
from recado_memory.errors import MemoryDown
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

CHECK_SECONDS = 5
_STARTS_IN_SECONDS = 3
_TOLD_AFTER_SECONDS = 120  # Chroma is started again by itself, so a short outage is no news
_FAILING_SECONDS = 20  # for so long, with room on the disk, it is its files
_FILES_SECONDS = 15
_FILES_SHARE = 0.002  # of the time, at most, goes on reading Chroma's file through


@hooks.every(CHECK_SECONDS)
async def compare_stores(services: Services) -> None:
    store, settings = services.store, services.settings
    began, read_files = time.monotonic(), False
    failing_since = None
    while not await damage.noted(store):
        try:
            await tally.check(services)
        except MemoryDown as error:  # `report_on_memory` shows it
            own = isinstance(error, Failing) and not (settings.chroma_url or disk.problem(settings))
            failing_since = (failing_since or time.monotonic()) if own else None
            if failing_since and time.monotonic() - failing_since > _FAILING_SECONDS:
                await damage.note(store, damage.Kind.MEMORY, str(error))
            waited = time.monotonic() - began
            if waited > _STARTS_IN_SECONDS and not read_files:
                read_files = True
                await tally.check_files(services)
            if waited > _TOLD_AFTER_SECONDS:
                notice = partial(text, "memory_unreachable")
                await damage.tell_owners(store, settings, "chroma", notice)
            await asyncio.sleep(0.25)
        else:
            await damage.tell_it_is_over(store, settings, "chroma", "memory_reachable")
            break
    for kind in await damage.noted(store):
        await damage.tell_owners(store, settings, kind, partial(damage.in_words, settings, kind))


@hooks.every(_FILES_SECONDS, at_start=False)
async def read_memory_files(services: Services) -> None:
    """Chroma can answer for long from a file that is damaged in the middle."""
    home, checked = services.settings.home, None
    while not services.settings.chroma_url:
        began = time.monotonic()
        if (now := server.changed_at(home)) != checked:
            await tally.check_files(services)
            checked = now
        await asyncio.sleep(max(_FILES_SECONDS, (time.monotonic() - began) / _FILES_SHARE))


@hooks.every(2)
async def watch_the_disk(services: Services) -> None:
    store, settings = services.store, services.settings
    free, least = disk.free_mb(settings), settings.min_free_mb
    if free < least:
        notice = partial(text, "disk_low", free=free, least=least)
        await damage.tell_owners(store, settings, "disk", notice)
    elif free >= 1.2 * least:  # or hovering at the limit would send message after message
        await damage.tell_it_is_over(store, settings, "disk", "disk_has_room")


@hooks.every(CHECK_SECONDS)
async def tell_of_repairs(services: Services) -> None:
    if repair := repairs.untold(services.settings):
        notice = partial(text, "damage_repaired", size=repair.size, copy=repair.kept)
        await damage.tell_owners(services.store, services.settings, repair.kept, notice)
        repairs.note_told(services.settings)


@hooks.every(86_400, at_start=False)
async def prune_erased_ids(services: Services) -> None:
    await shelves.prune_erased(services.store)
