"""A list of the newest records, which expires once nothing has been added for a while."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from recado_core.storage.records import Record
from recado_core.storage.store import ANYTHING, Batch, Store

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class CappedList(Generic[R]):
    key: str
    record: type[R]
    most: int | None  # with None, its owner trims it
    seconds: int

    def push(self, batch: Batch, record: R) -> None:
        batch.add("LPUSH", self.key, record.dump())
        if self.most:
            batch.add("LTRIM", self.key, 0, self.most - 1)
        batch.add("EXPIRE", self.key, self.seconds)

    async def read(self, store: Store) -> list[R]:
        """Read the records, newest first."""
        return [self.record.load(stored) for stored in await store.redis.lrange(self.key, 0, -1)]

    async def drop(
        self, batch: Batch, chosen: Callable[[R], bool], *, once: bool = False
    ) -> list[R]:
        """Remove the chosen records.

        With `once`, `batch` is refused if another has dropped one of them meanwhile.
        """
        dropped = []
        for stored in await batch.store.redis.lrange(self.key, 0, -1):
            if chosen(record := self.record.load(stored)):
                if once:
                    batch.require("LPOS", self.key, stored, equals=ANYTHING)
                batch.add("LREM", self.key, 1, stored)
                dropped.append(record)
        return dropped
