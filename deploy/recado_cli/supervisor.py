"""Keeping child processes running."""

import asyncio
import contextlib
import fcntl
import logging
import os
import sys
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recado_cli.forks import Fork
from recado_core.process import children
from recado_core.process.background import alongside, repeat
from recado_core.settings import Settings

log = logging.getLogger(__name__)

LARGEST_LOG = 2**20
_LONGEST_PAUSE = 30
_SETTLED_SECONDS = 10  # a child that lived this long is not in a crash loop


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]
    grace: float = 10  # seconds that it gets to stop
    lock: Path | None = None  # of all the commands that need it, the one holding this runs it
    output: Path | None = None  # by default it shares ours
    prepare: Callable[[], None] | None = None  # called before each start, with the lock held
    fork: Fork | None = None  # it takes the place of the first start
    on_death: Callable[[str], None] | None = None  # called with how, in place of a new start


def gateway_service(fork: Fork | None = None) -> Service:
    command = children.python_module("recado_cli", "gateway", "--supervised")
    return Service("gateway", command, fork=fork)


def worker_service(settings: Settings, fork: Fork | None = None) -> Service:
    command = children.python_module("recado_cli", "worker", "--supervised")
    return Service("worker", command, grace=settings.drain_seconds + 5, fork=fork)


@contextlib.asynccontextmanager
async def supervising(*services: Service) -> AsyncIterator[None]:
    """Run services for the length of the block, starting again any that dies."""
    stop = asyncio.Event()
    keepers = [asyncio.create_task(_keep(service, stop)) for service in services]
    try:
        yield
    finally:
        stop.set()
        await asyncio.gather(*keepers)


async def _keep(service: Service, stop: asyncio.Event) -> None:
    pause = 0.1
    while not stop.is_set():
        started = time.monotonic()
        try:
            status = await _run_once(service, stop)
        except OSError as error:
            status = f"could not start: {error}"
        service = replace(service, fork=None)
        if status is not None and service.on_death:
            return service.on_death(f"The {service.name} {status}.")
        if status is not None:
            settled = time.monotonic() - started > _SETTLED_SECONDS
            pause = 0.1 if settled else min(pause * 2, _LONGEST_PAUSE)
            log.warning("The %s %s. Starting it again.", service.name, status)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), pause if status else 0.25)


async def _run_once(service: Service, stop: asyncio.Event) -> str | None:
    """How it died; None if we stopped it, or if another command is running it."""
    with contextlib.ExitStack() as files:
        options: dict[str, Any] = {}
        if service.lock:
            service.lock.parent.mkdir(0o700, exist_ok=True)
            lock = files.enter_context(service.lock.open("a"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return None
            options["pass_fds"] = [lock.fileno()]  # held for as long as the child lives
        if service.prepare:
            service.prepare()
        if service.output:
            _trim(service.output)
            options["stdout"] = options["stderr"] = files.enter_context(service.output.open("ab"))
        child: children.Child = service.fork or await children.spawn(service.command, **options)
        if service.fork:
            service.fork.begin()

        async def end_on_stop() -> None:
            await stop.wait()
            await children.end(child, service.grace)

        async def trim() -> None:
            if service.output:
                _trim(service.output)

        async with alongside(end_on_stop(), repeat("Trimming a log", trim, 60)):
            status = await child.wait()
    return None if stop.is_set() else f"ended with status {status}"


def _trim(log_file: Path) -> None:
    """Shorten a log in place, since the child keeps it open."""
    with log_file.open("a+b") as file:
        if (size := file.tell()) > LARGEST_LOG:
            file.seek(size - LARGEST_LOG // 10)
            newest = file.read()
            file.truncate(0)
            file.write(newest)


def stop_with_parent(stop: asyncio.Event) -> None:
    """Stop when the parent ends, on a system whose kernel cannot see to that."""
    parent, loop = os.getppid(), asyncio.get_running_loop()

    def check() -> None:
        if os.getppid() != parent:
            stop.set()
        loop.call_later(1, check)

    if sys.platform != "linux":
        check()
