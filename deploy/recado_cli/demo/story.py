"""The story: three chores, a search, a file, an approval, a kill and the recovery."""

import asyncio
import contextlib
import os
import signal
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path

from rich.console import Console

from recado_bot.adapters.terminal import TerminalAdapter
from recado_bot.gateway import run_gateway
from recado_cli.demo.picture import Recorder, as_svg
from recado_cli.demo.scenery import CHORES, ERRAND, FILE, QUESTION, Scenery
from recado_cli.stores import running_stores
from recado_cli.supervisor import worker_service
from recado_core.errors import SetupError
from recado_core.identity import households, people
from recado_core.identity.households import Household, Resident
from recado_core.identity.ids import is_background, new_id
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Chat, Incoming, Press, Sender
from recado_core.oversight.logs import start_logging
from recado_core.process import children
from recado_core.settings import Settings, load_settings
from recado_core.storage.collection import Items
from recado_core.storage.store import Store
from recado_features.lists.data import LISTS, Checklist

_CHAT = Chat(platform="terminal", id="owner")
_YOU = Sender(account=people.TERMINAL_OWNER, name="You")
_PATIENCE_SECONDS = 180

console = Console(highlight=False, markup=False)


async def play(picture: Path | None = None) -> None:
    # Stopping it in any way is as Ctrl-C, which removes the temporary home.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(ending, signal.raise_signal, signal.SIGINT)
    console.print("Recado's demo", style="bold")
    console.print(
        "The model is a script, and the web is two made-up local pages. The queue, the worker and "
        "the tools are the real ones, in a temporary folder. Nothing leaves this machine."
    )
    scenery = Scenery(lambda call: console.print(f"  ✓ {call}", style="dim", soft_wrap=True))
    with tempfile.TemporaryDirectory(prefix="recado-demo-") as folder, contextlib.chdir(folder):
        async with scenery.serving():
            settings = _own_settings(Path(folder), scenery.url)
            async with running_stores(settings) as store, _terminal(settings) as adapter:
                story = _Story(settings, store, adapter, scenery)
                try:
                    async with asyncio.timeout(_PATIENCE_SECONDS):
                        await story.tell()
                except TimeoutError:
                    raise SetupError("The demo stalled. Any cause is printed above.") from None
                finally:
                    await story.end()
    if picture:
        picture.write_text(as_svg(list(adapter.bubbles.values())), "utf-8")
    console.print("\nTo set up your own: make run", style="bold")


def _own_settings(folder: Path, url: str) -> Settings:
    """Make settings with none of the person's own, nor their keys or data.

    The worker inherits these.
    """
    ours = {
        "home": folder / "home",
        "cache_dir": folder / "cache",
        "model": "openai/scripted",
        "model_api_base": f"{url}/v1",
        "model_api_key": "none",
        "model_price": "0,0",
        "embedder": "none",
        "timezone": "Europe/Lisbon",
        "searxng_url": url,
        "fetch_allow": url,
        "worker_threads": 4,
        "drain_seconds": 0,
        "log_level": "error",
    }
    kept = {n: v for n, v in os.environ.items() if n in ("PATH", "LANG", "TERM", "LD_LIBRARY_PATH")}
    os.environ.clear()
    os.environ.update(kept, HOME=str(folder))
    os.environ.update({f"RECADO_{name.upper()}": str(value) for name, value in ours.items()})
    settings = load_settings()
    start_logging(settings, "demo")
    return settings


@contextlib.asynccontextmanager
async def _terminal(settings: Settings) -> AsyncIterator[Recorder]:
    adapter, stop = Recorder(console), asyncio.Event()
    gateway = asyncio.create_task(run_gateway(settings, [adapter], stop))
    try:
        yield adapter
    finally:
        stop.set()
        await gateway


class _Story:
    def __init__(
        self, settings: Settings, store: Store, adapter: TerminalAdapter, scenery: Scenery
    ) -> None:
        self._settings = settings
        self._store = store
        self._adapter = adapter
        self._scenery = scenery
        self._workers: list[asyncio.subprocess.Process] = []

    async def tell(self) -> None:
        worker = await self._start_worker()
        await self._move_in()
        await _scene("1. Small things for the household, which need no tap")
        for chore in CHORES:
            await self._say(chore)

        await _scene("2. A search, and an answer with its sources")
        await self._say(QUESTION)

        await _scene("3. A file, which waits for approval")
        await self._say(ERRAND)
        await _pause()
        self._scenery.hang = True
        await self._approve()
        await self._scenery.hanging.wait()
        [file] = self._settings.files_dir.glob(f"workspaces/*/{FILE}")
        written, asked = file.stat().st_mtime_ns, len(self._scenery.tools_asked)

        await _scene("4. A crash: the file is written, but the answer is not")
        console.print(f"kill -9 {worker.pid}  # the worker", style="red")
        worker.kill()
        killed = time.monotonic()

        await _scene("5. The recovery: a new worker replays the turn's journal")
        await self._start_worker()
        await self._settled()
        if (file.stat().st_mtime_ns, len(self._scenery.tools_asked)) != (written, asked):
            raise SetupError("The demo failed: a finished step ran again.")
        console.print(
            f"\nThe answer came {time.monotonic() - killed:.1f} s after the kill. You were not "
            f"asked again, and {FILE} was written once."
        )

    async def end(self) -> None:
        for worker in self._workers:
            await children.end(worker, grace=3)

    async def _move_in(self) -> None:
        """Give the story a household, with a child and a shopping list."""
        household = Household(residents=(Resident(account=_YOU.account), Resident(name="Leo")))
        households.save(batch := self._store.batch(), household)
        shopping = Checklist(name="shopping", account=_YOU.account, household=household.id)
        Items(LISTS, batch, household.id, _YOU.account).put(shopping)
        await batch.commit()

    async def _start_worker(self) -> asyncio.subprocess.Process:
        self._workers.append(await children.spawn(worker_service(self._settings).command))
        return self._workers[-1]

    async def _say(self, text: str) -> None:
        console.print(f"› {text}", style="bold cyan")
        await self._adapter.submit(Incoming(event_id=new_id(), chat=_CHAT, sender=_YOU, text=text))
        await self._settled()

    async def _approve(self) -> None:
        if not self._adapter.choices:
            raise SetupError("The demo failed: no approval was asked for.")
        button, card = self._adapter.choices[0], self._adapter.choices_of
        console.print("› 1", style="bold cyan")
        await self._adapter.submit(
            Press(event_id=new_id(), chat=_CHAT, sender=_YOU, data=button.data, message_id=card)
        )

    async def _settled(self) -> None:
        with console.status("") if console.is_terminal else contextlib.nullcontext():
            while await self._busy():
                if (status := self._workers[-1].returncode) is not None:
                    raise SetupError(f"The demo's worker ended with status {status}.")
                await asyncio.sleep(0.05)

    async def _busy(self) -> bool:
        working = any(not is_background(c) for c in await inbox.with_work(self._store))
        return working or await outbox.length(self._store, _CHAT.platform) > 0


async def _scene(title: str) -> None:
    await _pause()
    console.print(f"\n{title}", style="bold")


async def _pause() -> None:
    """Time to read."""
    await asyncio.sleep(1.5 if console.is_terminal else 0)
