"""A worker process: many turns on one event loop, and the sweeper."""

import asyncio
import concurrent.futures
import contextlib
import logging
import threading
from functools import partial

import redis

from recado_core.identity.ids import ConversationId
from recado_core.mailbox import inbox
from recado_core.oversight import health, model_health
from recado_core.process import children, heap
from recado_core.process.background import alongside, cancel, log_failure, repeat
from recado_core.settings import Settings
from recado_core.storage.declared import Every
from recado_core.storage.lease import are_held
from recado_tools.registry import all_tools
from recado_workers import inventory
from recado_workers.runtime import attempts, hooks, rq_threads
from recado_workers.runtime.drain import drain
from recado_workers.runtime.loading import load_handlers
from recado_workers.runtime.services import Services
from recado_workers.runtime.waiting import Crowd

log = logging.getLogger(__name__)

SWEEP_SECONDS = 0.5


def load_everything() -> None:
    """Import everything now, so that the first message does not wait for it."""
    all_tools(), load_handlers(), inventory.everything()


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.services = Services(settings)
        self._closing = threading.Event()
        self._running: set[asyncio.Task[None]] = set()
        self._one_isolated = asyncio.Lock()
        self._crowd = Crowd(self.services.store, settings.worker_threads)
        self._threadless: dict[ConversationId, asyncio.Task[None]] = {}
        self._loop = asyncio.get_running_loop()

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop` is set, then give running turns time to finish."""
        settings, store = self.services.settings, self.services.store
        load_everything()
        pruning = [
            one.retention for one in inventory.everything() if isinstance(one.retention, Every)
        ]
        try:
            await model_health.start_afresh(store)
        except redis.RedisError as error:  # a worker may start before Redis does
            log.warning("Old failures of the models stay until a call works: %s", error)
        rq_threads.start(store.blocking, settings.worker_threads, self._handle, self._closing)
        log.info("Ready for %d turns at once", settings.worker_threads)
        try:
            async with (
                health.present(store, "worker"),
                alongside(
                    repeat("The sweeper", self._sweep, SWEEP_SECONDS),
                    repeat("Attending to those who wait", self._attend, 1),
                    repeat("Trimming the heap", partial(asyncio.to_thread, heap.trim), 10),
                    *map(self._repeat, (*hooks.periodic, *pruning)),
                ),
            ):
                await stop.wait()
            self._closing.set()
            if self._running:
                await asyncio.wait(self._running, timeout=settings.drain_seconds)
        finally:
            self._closing.set()
            await cancel(self._running)
            await self.services.close()

    async def _repeat(self, every: Every) -> None:
        name, work = (
            f"{every.work.__module__}.{every.work.__name__}",
            partial(every.work, self.services),
        )
        await repeat(name, work, every.seconds, pause_first=not every.at_start)

    async def _sweep(self) -> None:
        await inbox.post_what_is_due(self.services.store)
        await inbox.sweep(self.services.store)

    async def _attend(self) -> None:
        """Do the work that needs no thread.

        With every thread taken, commands and approved actions run without one.
        """
        quick = await self._crowd.attend()
        self._threadless = {c: task for c, task in self._threadless.items() if not task.done()}
        for conversation in quick:
            # An approved action goes on to call the model, so these are bounded too.
            room = len(self._threadless) < self.services.settings.worker_threads
            if room and conversation not in self._threadless:
                work = self._drain(conversation, new_turns=False)
                self._threadless[conversation] = asyncio.create_task(work)

    def _handle(self, conversation: ConversationId) -> None:
        """Called in an RQ thread, which stays busy for as long as the conversation does."""
        if not self._closing.is_set():
            work = asyncio.run_coroutine_threadsafe(self._in_a_thread(conversation), self._loop)
            with contextlib.suppress(concurrent.futures.CancelledError):  # a shutdown
                work.result()

    async def _in_a_thread(self, conversation: ConversationId) -> None:
        self._crowd.note_taken(1)
        try:
            await self._drain(conversation)
        finally:
            self._crowd.note_taken(-1)

    async def _drain(self, conversation: ConversationId, *, new_turns: bool = True) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        try:
            failed = await attempts.failed(self.services.store, conversation)
            if attempts.ISOLATED_AFTER <= failed < attempts.SET_ASIDE_AFTER:
                await self._drain_isolated(conversation)
            else:
                await drain(self.services, conversation, self._closing.is_set, new_turns=new_turns)
        except Exception as error:  # noqa: BLE001 - the sweeper brings the conversation back
            log_failure(f"The work in {conversation}", error)
        finally:
            self._running.discard(task)

    async def _drain_isolated(self, conversation: ConversationId) -> None:
        [held] = await are_held(self.services.store, [inbox.lease_name(conversation)])
        if held or self._one_isolated.locked():
            return  # the sweeper will offer it again
        async with self._one_isolated:
            log.warning("Retrying the work in %s in a process of its own", conversation)
            child = await children.spawn(
                children.python_module("recado_workers.runtime.wakeup", conversation)
            )
            try:
                await child.wait()
            finally:
                await children.end(child, grace=1)
