"""Heavy work is shared out by audience, so that one person's long job holds up no one else."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.storage.store import Store
from recado_core.text.catalogue import text

TOLD_AFTER_SECONDS = 3


@dataclass
class _Client:
    origin: Origin
    to_be_told: bool


_CLIENT: ContextVar[_Client | None] = ContextVar("client", default=None)


@contextlib.contextmanager
def on_behalf_of(origin: Origin, *, is_waiting: bool) -> Iterator[None]:
    """The block's heavy work counts as this audience's. Someone who `is_waiting` is told of a queue."""
    before = _CLIENT.set(_Client(origin, is_waiting))
    try:
        yield
    finally:
        _CLIENT.reset(before)


class Shares:
    """A fair share of some work for each audience.

    `most` jobs run at once, and an audience that has one starts another only below `spare`.
    """

    def __init__(self, store: Store, *, most: int, spare: int) -> None:
        self._store = store
        self._most, self._spare = most, spare
        self._running: Counter[str] = Counter()
        self._waiting: dict[asyncio.Event, str] = {}  # oldest first

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        client, admitted = _CLIENT.get(), asyncio.Event()
        self._waiting[admitted] = audience = client.origin.audience if client else ""
        self._admit()
        try:
            while not admitted.is_set():
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(admitted.wait(), TOLD_AFTER_SECONDS)
                if client and not admitted.is_set() and not self._running[audience]:
                    await self._tell(client)
            yield
        finally:
            if self._waiting.pop(admitted, None) is None:
                self._running -= Counter([audience])
                # Its other jobs go behind those of everyone who is waiting.
                self._waiting = dict(sorted(self._waiting.items(), key=lambda e: e[1] == audience))
            self._admit()

    def _admit(self) -> None:
        while self._waiting:
            admitted, audience = min(self._waiting.items(), key=lambda e: self._running[e[1]])
            if self._running.total() >= (self._spare if self._running[audience] else self._most):
                return
            del self._waiting[admitted]
            self._running[audience] += 1
            admitted.set()

    async def _tell(self, client: _Client) -> None:
        if client.to_be_told:
            client.to_be_told, batch = False, self._store.batch()
            outbox.reply(batch, client.origin, text("in_line", client.origin.language), silent=True)
            await batch.commit()
