"""Each shelf's collection in Chroma, as any process uses it. Every call may raise `RecallDown`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recado_core.identity.ids import is_household
from recado_core.process.resources import Resources
from recado_core.storage.records import Value
from recado_memory.errors import ChromaFailed
from recado_memory.memory import Shelf, file_name_of, key_of
from recado_memory.vectors import packing
from recado_memory.vectors.link import ServerLink

FOLDER = "chroma"
NEAREST = 1000  # a memory beyond these is found by its words or its neighbours, or not at all
_NEAREST_SHARED = 100  # a household's shelf has only notes, and every turn of its people asks it
UNFINISHED = -1


class Stamp(Value):
    """The state of the record that a collection reflects. It is stored in the collection."""

    embedder: str = ""
    epoch: float = 0
    version: int = UNFINISHED
    scrubs: int = 0


class VectorIndex:
    def __init__(self, resources: Resources) -> None:
        self._link = resources.get(ServerLink)
        self._url = resources.settings.chroma_url
        self._folder = resources.settings.home / FOLDER
        self._stamps: dict[Shelf, Stamp] = {}

    async def close(self) -> None:
        """Do nothing: the link is closed by itself."""

    @property
    def is_embedded(self) -> bool:
        return not self._url

    def folder(self, shelf: Shelf) -> Path:
        return self._folder / _name(shelf)

    def may_exist(self, shelf: Shelf) -> bool:
        return bool(self._url) or self.folder(shelf).exists()

    def last_seen(self, shelf: Shelf) -> Stamp | None:
        """Give the stamp that the last call found, without waking the server."""
        return self._stamps.get(shelf) if self.may_exist(shelf) else None

    async def describe(self, shelf: Shelf) -> tuple[Stamp, int]:
        """Read a collection's stamp and size."""
        described = await self._ask(shelf, "describe")
        self._stamps[shelf] = Stamp.model_validate(described)
        return self._stamps[shelf], described["size"]

    async def mark(self, shelf: Shelf, stamp: Stamp, *, rewrite: bool = False) -> None:
        await self._ask(shelf, "rewrite" if rewrite else "mark", stamp=stamp.model_dump())
        self._stamps[shelf] = stamp

    async def digests(self, shelf: Shelf, ids: Sequence[str] | None) -> dict[str, str]:
        return dict(await self._ask(shelf, "digests", ids=ids))

    async def put(self, shelf: Shelf, digests: Mapping[str, str], vectors: Any) -> None:
        await self._ask(shelf, "put", digests=digests, vectors=packing.pack(vectors))

    async def delete(self, shelf: Shelf, ids: Sequence[str]) -> None:
        await self._ask(shelf, "delete", ids=ids)

    async def drop(self, shelf: Shelf) -> None:
        await self._ask(shelf, "drop")
        self._stamps[shelf] = Stamp()

    async def nearest(
        self, shelf: Shelf, vector: Any, embedder: str, breadth: int = 0
    ) -> dict[str, float]:
        """Give the cosines of the memories that are nearest to a vector, by their keys.

        Chroma's search is approximate. A `breadth` has it look through that many to find them.
        """
        count = _NEAREST_SHARED if is_household(shelf) else NEAREST
        query = {"vector": packing.pack(vector), "count": count, "embedder": embedder}
        reply = await self._ask(shelf, "nearest", breadth=breadth, **query)
        self._stamps[shelf] = Stamp.model_validate(reply["stamp"])
        return {key_of(shelf, memory_id): cosine for memory_id, cosine in reply["cosines"].items()}

    async def wake(self, shelf: Shelf) -> None:
        """Open a collection, for a search that is about to come."""
        await self._ask(shelf, "digests", ids=[])

    async def _ask(self, shelf: Shelf, action: str, **arguments: Any) -> Any:
        place = self._url or str(self._folder)
        try:
            return await self._link.ask(action, place, name=_name(shelf), **arguments)
        except ChromaFailed:
            self._stamps.pop(shelf, None)  # so that it is examined
            raise


def _name(shelf: Shelf) -> str:
    return f"recado-{file_name_of(shelf)}"
