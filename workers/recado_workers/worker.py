"""A worker process: many turns on one event loop, and the sweeper."""

import asyncio
import concurrent.futures
import contextlib
import logging
import threading
from functools import partial

from recado_core import approvals, children, health, heap, inbox
from recado_core.ids import ConversationId
from recado_core.lease import are_held
from recado_core.settings import Settings
from recado_core.tasks import alongside, cancel, log_failure, repeat
from recado_tools.registry import all_tools
from recado_workers import attempts, hooks, rq_threads
from recado_workers.drain import drain
from recado_workers.jobs import load_handlers
from recado_workers.services import Services

log = logging.getLogger(__name__)

SWEEP_SECONDS = 0.5


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.services = Services(settings)
        self._closing = threading.Event()
        self._running: set[asyncio.Task[None]] = set()
        self._one_alone = asyncio.Lock()
        self._loop = asyncio.get_running_loop()

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop` is set, then give running turns time to finish."""
        settings, store = self.services.settings, self.services.store
        all_tools(), load_handlers()  # now, so that the first message does not wait for them
        standing = hooks.standing_task.subscribers
        rq_threads.start(store.blocking, settings.worker_threads, self._handle, self._closing)
        log.info("Ready for %d turns at once", settings.worker_threads)
        try:
            async with (
                health.present(store, "worker"),
                alongside(
                    repeat("The sweeper", self._sweep, SWEEP_SECONDS),
                    repeat("Trimming the heap", heap.trim, 10),
                    repeat("Housekeeping", lambda: health.forget_the_dead(store), 300),
                    *(repeat(task.__name__, partial(task, self.services), 1) for task in standing),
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

    async def _sweep(self) -> None:
        await approvals.expire_overdue(self.services.store)
        await inbox.post_what_is_due(self.services.store)
        await inbox.sweep(self.services.store)

    def _handle(self, conversation: ConversationId) -> None:
        """Called in an RQ thread, which stays busy for as long as the conversation does."""
        if not self._closing.is_set():
            work = asyncio.run_coroutine_threadsafe(self._drain(conversation), self._loop)
            with contextlib.suppress(concurrent.futures.CancelledError):  # a shutdown
                work.result()

    async def _drain(self, conversation: ConversationId) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        try:
            failed = await attempts.failed(self.services.store, conversation)
            if attempts.ALONE_AFTER <= failed < attempts.SET_ASIDE_AFTER:
                await self._drain_alone(conversation)
            else:
                await drain(self.services, conversation, self._closing.is_set)
        except Exception as error:  # noqa: BLE001 - the sweeper brings the conversation back
            log_failure(f"The work in {conversation}", error)
        finally:
            self._running.discard(task)

    async def _drain_alone(self, conversation: ConversationId) -> None:
        [held] = await are_held(self.services.store, [inbox.lease_name(conversation)])
        if held or self._one_alone.locked():
            return  # the sweeper will offer it again
        async with self._one_alone:
            log.warning("Retrying the work in %s in a process of its own", conversation)
            child = await children.spawn(
                children.python_module("recado_workers.alone", conversation)
            )
            try:
                await child.wait()
            finally:
                await children.end(child, grace=1)
