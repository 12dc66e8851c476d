"""RQ workers in threads. Each waits for a job and hands it to the process's one event loop."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

import redis
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty
from rq.worker import WorkerStatus

from recado_core.identity.ids import ConversationId
from recado_core.mailbox.wakeups import BACKGROUND_QUEUE, CHAT_QUEUE
from recado_workers.runtime import wakeup

log = logging.getLogger(__name__)
Handle = Callable[[ConversationId], None]

_HEARTBEAT_SECONDS = 30
_APART_SECONDS = 0.025  # if all signed on at once, the first turn would wait behind them


class _ThreadWorker(SimpleWorker):
    """RQ's bookkeeping costs an fsync a write. Leases and the sweeper replace most of it."""

    death_penalty_class = TimerDeathPenalty
    closing: threading.Event
    _beat_at = 0.0

    @property
    def dequeue_timeout(self) -> int:
        return 5

    @property
    def connection_timeout(self) -> int:
        return self.dequeue_timeout + 1

    def bootstrap(self, *_: Any, **__: Any) -> None:
        self.register_birth()  # type: ignore[no-untyped-call]

    def teardown(self) -> None:
        if not self.closing.is_set():  # by then Redis may be gone, and the entry expires anyway
            self.register_death()  # type: ignore[no-untyped-call]

    def _install_signal_handlers(self) -> None:
        """Install nothing: only the main thread can have signal handlers."""

    def procline(self, message: str) -> None:
        """Do nothing: each thread would rename the whole process."""

    def set_state(self, state: str, pipeline: Any = None) -> None:
        self._state = state

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        if self.closing.is_set():
            raise StopRequested
        if time.monotonic() - self._beat_at > _HEARTBEAT_SECONDS:
            super().heartbeat(timeout, pipeline)
            super().set_state(WorkerStatus.IDLE, pipeline)  # a busy thread sends no heartbeat
            self._beat_at = time.monotonic()

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        self.max_connection_wait_time = 1
        return super().dequeue_job_and_maintain_ttl(timeout, max_idle_time)

    def execute_job(self, job: Job, queue: Queue) -> None:
        job.perform()
        with self.connection.pipeline(transaction=False) as cleanup:
            cleanup.lrem(queue.intermediate_queue_key, 1, job.id)
            cleanup.delete(job.key)
            cleanup.execute()


class _Outages(logging.Filter):
    """Every thread would report the same Redis outage, which the sweeper already logs."""

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        return not isinstance(error, redis.RedisError) and "Redis" not in record.getMessage()


logging.getLogger("rq.worker").addFilter(_Outages())
logging.getLogger("rq.worker").setLevel(logging.WARNING)  # RQ sets INFO when it is imported


def start(connection: redis.Redis, count: int, handle: Handle, closing: threading.Event) -> None:
    """Half of the threads take only chat, so background work can never crowd it out."""

    def work(number: int) -> None:
        queues = [CHAT_QUEUE, BACKGROUND_QUEUE] if number % 2 else [CHAT_QUEUE]
        wakeup.shared_loop.set(handle)
        closing.wait(number * _APART_SECONDS)
        while not closing.is_set():
            try:
                worker = _ThreadWorker(queues, connection=connection, serializer=JSONSerializer)
                worker.closing = closing
                worker.work()  # returns on any error
            except redis.RedisError as error:
                log.debug("An RQ worker lost Redis: %s", error)
            closing.wait(0.5)

    for number in range(count):
        threading.Thread(target=work, args=[number], name=f"rq-{number}", daemon=True).start()
