"""What every worker does for memory, in the background."""

import asyncio
import contextlib
import logging
import time
from typing import Any

import redis

from recado_core.identity import households, people
from recado_core.identity.ids import AccountId, AudienceId, is_background
from recado_core.mailbox import inbox
from recado_core.oversight import health
from recado_core.process.background import alongside, repeat
from recado_core.storage.lease import LeaseTaken
from recado_core.storage.store import Conflict, Store
from recado_memory import index_files, shelves, witness
from recado_memory.embedder import Embedder
from recado_memory.errors import RecallDown
from recado_memory.memories import Memories, shared_shelves
from recado_memory.memory import Shelf
from recado_memory.open_indexes import OpenIndexes
from recado_memory.vectors.indexer import Indexer
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

log = logging.getLogger(__name__)

LOAD_AFTER_SECONDS = 2.0  # the messages that waited for this start go first
_RETRY_SECONDS = 300
_LONGEST_YIELD_SECONDS = 30
_BUSY_CHATS = 4
_SCRUBBING = "memory scrubbing"
_SLICE_SECONDS = 20  # of one shelf's indexing, before the others get their turn
_AFTER_A_FAILURE_SECONDS = 5


async def chat_is_busy(services: Services) -> bool:
    chats = [c for c in await inbox.with_work(services.store) if not is_background(c)]
    return len(chats) >= _BUSY_CHATS


async def _let_chat_go_first(services: Services) -> None:
    started = time.monotonic()
    while await chat_is_busy(services) and time.monotonic() - started < _LONGEST_YIELD_SECONDS:
        await asyncio.sleep(0.5)


@hooks.every(_RETRY_SECONDS)
async def load_embedder(services: Services) -> None:
    await asyncio.sleep(LOAD_AFTER_SECONDS)
    await _let_chat_go_first(services)
    try:
        await services.get(Embedder).load()
    except RecallDown as error:
        log.warning("Recall is by full text only: %s", error)


@hooks.every(2)
async def index_memories(services: Services) -> None:
    """Keep Chroma in line with the record, and report when recall is by words alone."""
    indexer, problem = services.get(Indexer), None

    async def report() -> None:
        warning = problem or services.get(Embedder).problem
        await health.report(services.store, "memory", warning=warning)

    async with alongside(repeat("Memory's health report", report, 2)):
        while True:
            failure = None
            for shelf in await indexer.behind():
                await _let_chat_go_first(services)
                try:
                    await indexer.catch_up(shelf, _SLICE_SECONDS)
                except RecallDown as error:
                    failure = f"recall is by words alone for now: {error}"
            if failure and failure != problem:
                log.warning("Memory is not indexed, and %s", failure)
            problem = failure
            await asyncio.sleep(_AFTER_A_FAILURE_SECONDS if failure else 1)


@hooks.every(30, at_start=False)
async def save_large_indexes(services: Services) -> None:
    services.get(OpenIndexes).drop_idle()
    for shelf, state in (await shelves.every_state(services.store)).items():
        if state.version < index_files.FROM_VERSION or await chat_is_busy(services):
            continue
        person = await people.by_account(services.store, AccountId(shelf))
        theirs: tuple[Shelf, ...] = (shelf,)
        if person:
            home = await households.home_of(services.store, services.settings, person)
            theirs = (*Memories.of_person(services, person).shelves, *shared_shelves(home))
        elif home_of_group := await households.of_group(services.store, AudienceId(shelf)):
            theirs = (shelf, Shelf(home_of_group.id))
        with contextlib.suppress(LeaseTaken):
            async with services.leases.hold(f"memory-index-file:{theirs[0]}"):
                await services.get(OpenIndexes).save(theirs)


@hooks.every(1)
async def scrub(services: Services) -> None:
    """Take erased text out of the embedded Redis's file, and out of the indexes' files."""
    store, mark = services.store, await shelves.scrub_wanted(services.store)
    states, epoch = await shelves.every_state(store), await witness.epoch(store)
    index_files.remove_outdated(services.settings, states, epoch)
    if mark is None:
        return
    with contextlib.suppress(LeaseTaken):
        async with services.leases.hold("memory:scrub") as lease:
            batch = lease.batch()
            if services.settings.redis_url or await _rewrite_redis_file(store):
                shelves.note_scrubbed(batch, mark)
                health.clear_failures(batch, _SCRUBBING)
            else:
                log.warning(
                    "Redis could not rewrite its file, so erased text remains in it for now"
                )
                health.count_failure(batch, _SCRUBBING)
                await asyncio.sleep(_AFTER_A_FAILURE_SECONDS)
            with contextlib.suppress(Conflict):  # more was erased, so it is done again
                await batch.commit()


async def _rewrite_redis_file(store: Store) -> bool:
    async def when_at_rest() -> dict[str, Any]:
        while True:
            state: dict[str, Any] = await store.redis.info("persistence")
            if not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"]):
                return state
            await asyncio.sleep(0.1)

    await when_at_rest()  # one that is under way began before the erasure
    try:
        await store.redis.bgrewriteaof()
    except redis.ResponseError as error:
        log.warning("Redis refused to rewrite its file: %s", error)
        return False
    return bool((await when_at_rest())["aof_last_bgrewrite_status"] == "ok")
