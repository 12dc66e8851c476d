"""The gateway: for each platform, it holds the bot's lease, listens and delivers."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from functools import partial

import redis

from recado_bot import pairing
from recado_bot.adapters.base import Adapter, Event, HasOwnerMenus
from recado_bot.adapters.notebook import Notebook
from recado_bot.attachments import Fetcher
from recado_bot.delivery.dispatch import Delivery
from recado_bot.intake import Intake
from recado_bot.predecessor import is_the_only_gateway
from recado_core.identity import contacts
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat, Incoming, Sender
from recado_core.oversight import health
from recado_core.oversight.redaction import Redactor
from recado_core.process.background import alongside, first_cause, repeat
from recado_core.settings import Settings
from recado_core.storage.lease import Lease, Leases, are_held, take_away
from recado_core.storage.store import Store, patiently

log = logging.getLogger(__name__)

FLUSH_SECONDS = 5
_MENU_SECONDS = 60  # for a change of role that was made in the console, or in another app


class AppConnection:
    """One platform, for as long as this gateway holds its lease."""

    def __init__(self, settings: Settings, adapter: Adapter, lease: Lease, leases: Leases) -> None:
        self._adapter = adapter
        self._settings = settings
        self._lease = lease
        self._store = lease.store
        self.notebook = Notebook(lease, adapter.platform)
        self._redact = Redactor(settings)
        self._problem: str | None = "connecting"
        self._delivery = Delivery(adapter, lease, settings, lambda: self._problem is None)
        self._roles_may_differ = asyncio.Event()
        self._fetcher = Fetcher(adapter, lease, leases, settings)
        self._intake = Intake(settings, lease, self._on_queued)

    async def run(self, stop: asyncio.Event) -> None:
        platform = self._adapter.platform
        async with alongside(
            self._delivery.run(),
            repeat("Fetching files", self._fetcher.run, 1),
            repeat("Owners' menus", self._keep_menus, _MENU_SECONDS),
            health.keep_reporting(self._store, platform, lambda: self._problem),
        ):
            async with alongside(repeat(f"Listening to {platform}", self._listen, 1)):
                await stop.wait()
            with contextlib.suppress(TimeoutError):  # the rest goes out at the next start
                async with asyncio.timeout(FLUSH_SECONDS):
                    while await outbox.length(self._store, platform):
                        await asyncio.sleep(0.05)
        await health.withdraw(self._store, platform)

    async def accept(self, events: Sequence[Event]) -> list[str | None]:
        notices = await self._intake.accept(events)
        if any(not isinstance(one, Incoming) or one.text.startswith("/") for one in events):
            self._roles_may_differ.set()
        return notices

    async def may_invite(self, chat: Chat, sender: Sender) -> bool:
        return await patiently(
            partial(pairing.may_invite, self._lease, self._settings, chat, sender)
        )

    async def report(self, problem: str | None) -> None:
        problem = problem and self._redact(problem)
        if problem == self._problem:
            return
        self._problem, platform = problem, self._adapter.platform
        if problem:
            log.error("%s: %s", platform, problem)
        else:
            log.info("Listening on %s", platform)
        with contextlib.suppress(redis.RedisError):  # the next heartbeat carries it
            await health.report(self._store, platform, problem)

    async def _listen(self) -> None:
        try:
            await self._adapter.listen(self)
        except Exception as error:
            await self.report(f"stopped listening ({type(first_cause(error)).__name__})")
            raise

    async def _keep_menus(self) -> None:
        while isinstance(adapter := self._adapter, HasOwnerMenus):
            self._roles_may_differ.clear()
            owners = await patiently(
                partial(contacts.owners_on, self._store, self._settings, self._adapter.platform)
            )
            await adapter.show_owner_menus(owners, self.notebook)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._roles_may_differ.wait(), _MENU_SECONDS)

    def _on_queued(self, message: Incoming) -> None:
        self._delivery.show_typing(message.chat)
        if message.attachments or not message.chat.private or message.root:  # held files too
            self._fetcher.wake.set()


async def run_gateway(settings: Settings, adapters: Sequence[Adapter], stop: asyncio.Event) -> None:
    """Serve until `stop` is set. Where another gateway holds a platform, stand by."""
    store = Store(settings.store_url)
    leases = Leases(store)
    connected: set[str] = set()

    async def serve(adapter: Adapter) -> None:
        if stop.is_set():
            return
        name = f"gateway:{adapter.platform}"
        if any(await patiently(partial(are_held, store, [name]))):
            log.info("Standing by for %s: another gateway holds it, or just did", adapter.platform)
        async with leases.hold(name, wait=True) as lease:
            connected.add(adapter.platform)
            try:
                await AppConnection(settings, adapter, lease, leases).run(stop)
            finally:
                connected.discard(adapter.platform)

    try:
        with is_the_only_gateway(settings) as alone:
            for adapter in adapters if alone else ():
                await patiently(partial(take_away, store, f"gateway:{adapter.platform}"))
            async with (
                health.present(store, "gateway"),
                alongside(*(repeat(a.platform, partial(serve, a), 0.5) for a in adapters)),
            ):
                await stop.wait()
                while connected:
                    await asyncio.sleep(0.02)
    finally:
        for adapter in adapters:
            await adapter.close()
        leases.close()
        await store.close()
