"""What every worker does for memory, in the background."""

import asyncio
import contextlib
import logging
import sqlite3
import time

import redis

from recado_core.identity import people
from recado_core.identity.ids import AccountId, is_background
from recado_core.mailbox import inbox
from recado_core.oversight import health
from recado_core.storage.lease import LeaseTaken
from recado_core.storage.store import Conflict
from recado_memory import flushing, index_files, server, shelves
from recado_memory.chroma import Chroma
from recado_memory.embedder import Embedder
from recado_memory.errors import MemoryDown
from recado_memory.memories import Memories
from recado_memory.open_indexes import OpenIndexes
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

log = logging.getLogger(__name__)

LOAD_AFTER_SECONDS = 2.0  # the messages that waited for this start go first
_RETRY_SECONDS = 300
_LONGEST_YIELD_SECONDS = 30
_BUSY_CHATS = 4
_DOWN_AFTER_SECONDS = 5  # it takes a moment to start, and to be started again


async def chat_is_busy(services: Services) -> bool:
    chats = [c for c in await inbox.with_work(services.store) if not is_background(c)]
    return len(chats) >= _BUSY_CHATS


@hooks.every(_RETRY_SECONDS)
async def load_embedder(services: Services) -> None:
    await asyncio.sleep(LOAD_AFTER_SECONDS)
    started = time.monotonic()
    while await chat_is_busy(services) and time.monotonic() - started < _LONGEST_YIELD_SECONDS:
        await asyncio.sleep(0.5)
    try:
        await services.get(Embedder).load()
    except MemoryDown as error:
        log.warning("Recall is by full text only: %s", error)


@hooks.every(1)
async def flush_memories(services: Services) -> None:
    for shelf, due in await shelves.due(services.store):
        if time.time() - due < _LONGEST_YIELD_SECONDS and await chat_is_busy(services):
            return
        try:
            await flushing.flush(services, shelf)
        except MemoryDown as error:  # they stay pending, and `report_on_memory` says why
            log.debug("Not flushed: %s", error)
    await _scrub(services)
    services.get(OpenIndexes).drop_idle()
    await services.get(Embedder).rest_if_idle()


@hooks.every(30, at_start=False)
async def save_large_indexes(services: Services) -> None:
    for shelf, version in (await shelves.versions(services.store)).items():
        if version < index_files.FROM_VERSION or await chat_is_busy(services):
            continue
        person = await people.by_account(services.store, AccountId(shelf))
        theirs = Memories.of_person(services, person).shelves if person else (shelf,)
        try:
            async with services.leases.hold(f"memory-index:{theirs[0]}"):
                await services.get(OpenIndexes).save(theirs)
        except (LeaseTaken, MemoryDown) as error:  # `report_on_memory` tells of an outage
            log.debug("An index was not saved: %r", error)


async def _scrub(services: Services) -> None:
    """Take erased text out of the embedded stores' files too. Outside ones are the operator's."""
    settings, store = services.settings, services.store
    if not (mark := await shelves.scrub_wanted(store)):
        return
    with contextlib.suppress(LeaseTaken):
        async with services.leases.hold("memory:scrub") as lease:
            batch = lease.batch()
            try:
                if not settings.chroma_url:
                    await asyncio.to_thread(server.scrub, settings.home)
                if not settings.redis_url:
                    while (await store.redis.info("persistence"))["aof_rewrite_in_progress"]:
                        await asyncio.sleep(0.2)
                    await store.redis.bgrewriteaof()
            except (sqlite3.Error, redis.ResponseError) as error:
                log.warning("Erased text may remain in the stores' files: %s", error)
                health.count_failure(batch, "memory scrubbing")
            shelves.note_scrubbed(batch, mark)
            with contextlib.suppress(Conflict):  # more was erased, so it is done again
                await batch.commit()


@hooks.every(2)
async def reindex_memories(services: Services) -> None:
    if not (embedder := services.get(Embedder)).ready:
        return
    for shelf, name in (await shelves.embedders(services.store)).items():
        if name != embedder.name:
            try:
                async with services.leases.hold(f"memory-reindex:{shelf}"):
                    await flushing.reindex(services, shelf)
            except LeaseTaken:
                continue
            except MemoryDown as error:
                log.warning("Memories are waiting for their vectors: %s", error)
                return await asyncio.sleep(30)


@hooks.every(1)
async def report_on_memory(services: Services) -> None:
    answered, problem = time.monotonic(), None
    while True:
        try:
            async with asyncio.timeout(_DOWN_AFTER_SECONDS):
                await services.get(Chroma).check()
            answered, problem = time.monotonic(), None
        except (MemoryDown, TimeoutError) as error:
            if not problem and time.monotonic() - answered > _DOWN_AFTER_SECONDS:
                problem = str(error) or "Chroma is not answering"
                log.warning("%s. New memories wait in Redis.", problem)
        warning = services.get(Embedder).problem
        await health.report(services.store, "memory", problem, warning=warning)
        await asyncio.sleep(2)
