"""A conversation in the terminal, through the same queue as any other."""

import asyncio
import contextlib
import getpass
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator

from rich.console import Console

from recado_bot.adapters.terminal import TerminalAdapter
from recado_bot.gateway import run_gateway
from recado_cli.stores import running_stores
from recado_cli.supervisor import supervising, worker_service
from recado_core.identity import people
from recado_core.identity.ids import audience_of, is_background, new_id
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Chat, Incoming, Press, Sender
from recado_core.oversight import approvals, health
from recado_core.process.background import alongside, repeat
from recado_core.settings import Settings
from recado_core.storage.store import Store, patiently
from recado_core.text.catalogue import means

_CHAT = Chat(platform="terminal", id="owner")


async def converse(settings: Settings, message: str | None) -> None:
    console = Console(highlight=False)
    adapter, stop = TerminalAdapter(console), asyncio.Event()
    async with running_stores(settings) as store, _a_worker(settings, store):
        gateway = asyncio.create_task(run_gateway(settings, [adapter], stop))
        try:
            if not (await asyncio.wait([asyncio.create_task(adapter.ready())], timeout=2))[0]:
                print("Waiting for another `recado chat` to close…", file=sys.stderr)
            await adapter.ready()
            await _Session(settings, store, adapter, console).run(message)
        finally:
            stop.set()
            await gateway


@contextlib.asynccontextmanager
async def _a_worker(settings: Settings, store: Store) -> AsyncIterator[None]:
    """Start a worker of our own if, at any point, no other is running."""
    async with contextlib.AsyncExitStack() as stack:
        started = False

        async def ensure() -> None:
            nonlocal started
            parts = await health.live_parts(store)
            if not started and not any(name.startswith("worker:") for name in parts):
                started = True
                await stack.enter_async_context(supervising(worker_service(settings)))

        async with alongside(repeat("Looking for a worker", ensure, 1)):
            yield


class _Session:
    def __init__(
        self, settings: Settings, store: Store, adapter: TerminalAdapter, console: Console
    ) -> None:
        self._store = store
        self._adapter = adapter
        self._console = console
        self._sender = Sender(
            account=people.owner_account(settings),
            name=_user_name(),
            language=os.environ.get("LANG"),
        )
        self._interactive = sys.stdin is not None and sys.stdin.isatty()
        self._interrupted = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self._interrupted.set)

    async def run(self, message: str | None) -> None:
        if message is None:
            if self._interactive:
                self._console.print("/help lists the commands. Ctrl-D leaves.", style="dim")
            while (line := await self._read()) is not None:
                if line.strip():
                    await self._exchange(line)
            return
        await self._exchange(message, wait_for_background=True)
        while self._interactive and await self._asks() and (line := await self._read()):
            await self._exchange(line, wait_for_background=True)
        if await self._asks():
            print("To decide: recado chat -m /approve, or recado chat -m /deny", file=sys.stderr)

    async def _exchange(self, line: str, *, wait_for_background: bool = False) -> None:
        await self._say(line)
        spinner = (
            self._console.status("") if self._console.is_terminal else contextlib.nullcontext()
        )
        stopping = False
        with spinner:
            while await patiently(lambda: self._busy(wait_for_background)):
                if self._interrupted.is_set():
                    if stopping:
                        return
                    self._interrupted.clear()
                    stopping = True
                    await self._say("/stop")
                await asyncio.sleep(0.05)

    async def _say(self, line: str) -> None:
        choices, word = self._adapter.choices, line.strip().lower()
        number = int(word) if word.isdecimal() and len(word) < 3 else 0
        if choices and choices[0].data.startswith(approvals.ApprovalTap.kind):
            number = 1 if means("yes", word) else 2 if means("no", word) else number
        known = await people.by_account(self._store, self._sender.account)
        sender = self._sender.but(name=known.name) if known else self._sender
        if 1 <= number <= len(choices):
            data, card = choices[number - 1].data, self._adapter.choices_of
            press = Press(event_id=new_id(), chat=_CHAT, sender=sender, data=data, message_id=card)
            await self._adapter.submit(press)
        else:
            self._adapter.choices = []  # a later "1" or "no" answers the assistant, not the card
            await self._adapter.submit(
                Incoming(event_id=new_id(), chat=_CHAT, sender=sender, text=line)
            )

    async def _busy(self, background_too: bool) -> bool:
        person = await people.by_account(self._store, self._sender.account)
        working = person is not None and any(
            audience_of(c) == person.audience and (background_too or not is_background(c))
            for c in await inbox.with_work(self._store)
        )
        return working or await outbox.length(self._store, _CHAT.platform) > 0

    async def _asks(self) -> bool:
        person = await people.by_account(self._store, self._sender.account)
        waiting = await approvals.pending(self._store, person.audience) if person else []
        return any(approval.origin.chat == _CHAT for approval in waiting)

    async def _read(self) -> str | None:
        """A line, or None at Ctrl-D or Ctrl-C."""
        loop = asyncio.get_running_loop()
        line: asyncio.Future[str | None] = loop.create_future()

        def read() -> None:
            # Byte by byte from the descriptor: a thread inside sys.stdin would block the exit.
            typed = b""
            while not typed.endswith(b"\n") and (byte := os.read(0, 1)):
                typed += byte
            text = typed.decode(errors="replace").rstrip("\r\n") if typed else None
            loop.call_soon_threadsafe(line.set_result, text)

        if self._interactive:
            self._console.print("› ", end="", style="bold")
        threading.Thread(target=read, daemon=True).start()
        while not line.done() and not self._interrupted.is_set():
            await asyncio.wait([line], timeout=0.1)
        return line.result() if line.done() else None


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "Owner"
