"""Recado inside the test's process: real Redis, RQ and clients, without the start-up time."""

import asyncio
import contextlib

from recado_bot.adapters.configured import configured_adapters
from recado_bot.gateway import run_gateway
from recado_cli.stores import running_stores
from recado_core.identity import people
from recado_core.mailbox import inbox, outbox
from recado_core.settings import Settings
from recado_workers.runtime.worker import Worker
from tests.support.waiting import until


class Recado:
    def __init__(self, values):
        self.values = values
        self.is_up = False
        self._stack = contextlib.AsyncExitStack()

    async def start(self, **changes):
        self.values |= changes
        self.settings = Settings(**self.values)
        self.store = await self._stack.enter_async_context(running_stores(self.settings))
        adapters = configured_adapters(self.settings)
        self._play(lambda stop: run_gateway(self.settings, adapters, stop))
        self.services = (worker := Worker(self.settings)).services
        self._play(worker.run)
        self.is_up = True

    def _play(self, role):
        stop = asyncio.Event()
        task = asyncio.create_task(role(stop))

        async def end():
            stop.set()
            await task

        self._stack.push_async_callback(end)

    async def stop(self):
        self.is_up = False
        await self._stack.aclose()

    async def restart(self, **changes):
        await self.stop()
        await self.start(**changes)

    async def person(self, phone):
        return await until(lambda: people.by_account(self.store, phone.account))

    async def workspace(self, phone):
        """They are introduced first if they have not yet written."""
        if await people.by_account(self.store, phone.account) is None:
            await phone.asks("/start", "Recado")
        folder = self.settings.workspace((await self.person(phone)).audience)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    async def settles(self):
        """Wait until all that was taken in has been done and delivered."""

        async def idle():
            if await inbox.with_work(self.store):
                return False
            return not any([await outbox.length(self.store, p) for p in self.settings.platforms])

        await until(idle, "work is left")
