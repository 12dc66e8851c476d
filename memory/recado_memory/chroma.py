"""Memories in Chroma, over its HTTP API. Its Python client would cost every process 70 MB.

Ranking needs a score for every memory, so vectors are compared in `index`, not by Chroma. They are
kept in the metadata, which also lets a memory be stored before it has one, and lets the embedder
change. The embedding that Chroma insists on is one meaningless number.
"""

import asyncio
import time
import zlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

import aiohttp

from recado_core.oversight import damage
from recado_core.process.resources import Resources
from recado_memory import server
from recado_memory.errors import MemoryDown
from recado_memory.memory import Memory, Shelf
from recado_memory.server_rest import Rest

_COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"
_READ_AT_ONCE = 2000
_WRITTEN_AT_ONCE = 500
_TIMEOUT_SECONDS = 30
_WAKING_SECONDS = 10


class Failing(MemoryDown):
    """Chroma runs, and answers with an error of its own."""


class Chroma:
    def __init__(self, resources: Resources) -> None:
        self._settings = resources.settings
        self._http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS))
        self._store = resources.store
        self._collection: str | None = None
        self._rest = None if self._settings.chroma_url else Rest(self._settings.home)
        self._counted: tuple[float, str, int] | None = None  # when, and what `count` gave
        self.despite_damage = False  # only for the commands that mend it

    async def close(self) -> None:
        await self._http.close()

    async def check(self) -> None:
        """Like every method here, it raises `MemoryDown`."""
        await self._refuse_if_damaged()
        if not (self._rest and self._rest.is_undisturbed()):
            await self._ask("get", {"ids": ["-"], "include": []})

    async def wait(self, seconds: float = 60) -> None:
        """For commands, which may have only just started the server."""
        deadline = time.monotonic() + (3 if self._settings.chroma_url else seconds)
        while True:
            try:
                return await self.check()
            except MemoryDown:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(0.05)

    async def count(self) -> tuple[str, int]:
        """The collection's id, and how many memories it holds."""
        await self._refuse_if_damaged()
        rest, last, began = self._rest, self._counted, time.time()
        if rest and last and last[0] > rest.used_at() and rest.is_undisturbed():
            return last[1:]
        held = await self._ask("count", None)
        if self._collection is None:
            raise MemoryDown("Chroma is not answering")
        self._counted = began, self._collection.rpartition("/")[2], int(held)
        return self._counted[1:]

    async def get(self, keys: Sequence[str]) -> list[Memory]:
        found = []
        for start in range(0, len(keys), _READ_AT_ONCE):
            found += await self._get(ids=keys[start : start + _READ_AT_ONCE])
        return found

    async def pages(self, shelf: Shelf | None = None) -> AsyncIterator[list[Memory]]:
        """A shelf's memories or, for a backup, everyone's.

        The keys are listed in one request, so a deletion meanwhile makes it skip no other.
        """
        keys = await self._keys({"shelf": shelf} if shelf else None)
        for start in range(0, len(keys), _READ_AT_ONCE):
            yield await self.get(keys[start : start + _READ_AT_ONCE])

    async def not_embedded_by(self, embedder: str, shelf: Shelf) -> list[str]:
        return await self._keys({"$and": [{"shelf": shelf}, {"embedder": {"$ne": embedder}}]})

    async def put(self, memories: Sequence[Memory]) -> None:
        for start in range(0, len(memories), _WRITTEN_AT_ONCE):
            part = memories[start : start + _WRITTEN_AT_ONCE]
            body = {
                "ids": [memory.key for memory in part],
                "documents": [memory.text for memory in part],
                "metadatas": [_metadata(memory) for memory in part],
                "embeddings": [[zlib.crc32(memory.key.encode()) / 2**32] for memory in part],
            }
            await self._call("upsert", body)

    async def delete(self, keys: Sequence[str]) -> None:
        for start in range(0, len(keys), _WRITTEN_AT_ONCE):
            await self._call("delete", {"ids": keys[start : start + _WRITTEN_AT_ONCE]})

    async def _keys(self, where: dict[str, Any] | None) -> list[str]:
        return list((await self._call("get", {"where": where, "include": []}))["ids"])

    async def _get(self, **query: Any) -> list[Memory]:
        found = await self._call("get", {**query, "include": ["documents", "metadatas"]})
        pairs = zip(found["documents"], found["metadatas"], strict=True)
        return [Memory.model_validate({**fields, "text": text}) for text, fields in pairs]

    async def _call(self, action: str, body: dict[str, Any]) -> Any:
        """A real use, as against a check, which lets it go to rest."""
        await self._refuse_if_damaged()
        self._note_use()
        try:
            return await self._ask(action, body)
        finally:
            self._note_use()

    def _note_use(self) -> None:
        if self._rest:
            self._rest.note_use()

    async def _refuse_if_damaged(self) -> None:
        """Or a loss would pass for an empty memory, and /forget would miss what comes back."""
        if not self.despite_damage and damage.Kind.MEMORY in await damage.noted(self._store):
            raise MemoryDown("Chroma's data is damaged")

    async def _ask(self, action: str, body: dict[str, Any] | None) -> Any:
        """It wakes a resting server, and waits for it."""
        deadline = time.monotonic() + _WAKING_SECONDS
        while self._rest:
            resting = self._rest.was_stopped()
            if resting:
                self._rest.note_use()
            try:
                answer = await self._ask_once(action, body)
            except MemoryDown as error:
                waking = resting or self._rest.was_stopped()
                if not waking or isinstance(error, Failing) or time.monotonic() > deadline:
                    self._rest.end()
                    raise
                await asyncio.sleep(0.02)
            else:
                if resting:
                    self._rest.end()
                return answer
        return await self._ask_once(action, body)

    async def _ask_once(self, action: str, body: dict[str, Any] | None) -> Any:
        if not (root := self._settings.chroma_url or server.url(self._settings.home)):
            log = server.folder(self._settings.home) / "chroma.log"
            raise MemoryDown(f"Chroma is not running (its log is {log})")
        try:
            if self._collection is None or not self._collection.startswith(f"{root}/"):
                wanted = {"name": "recado", "get_or_create": True}
                made = await self._send(root + _COLLECTIONS, wanted)
                self._collection = f"{root}{_COLLECTIONS}/{made['id']}"
            return await self._send(f"{self._collection}/{action}", body)
        except (aiohttp.ClientError, TimeoutError) as error:
            moved, self._collection = self._collection is not None, None
            if moved and isinstance(error, aiohttp.ClientConnectionError):
                return await self._ask_once(action, body)  # it may have restarted on another port
            where = " at RECADO_CHROMA_URL" if self._settings.chroma_url else ""
            reason = getattr(error, "status", None) or type(error).__name__
            kind = Failing if reason == 500 else MemoryDown
            raise kind(f"Chroma is not answering{where} ({reason})") from error

    async def _send(self, url: str, body: dict[str, Any] | None) -> Any:
        method = "GET" if body is None else "POST"
        async with self._http.request(method, url, json=body, raise_for_status=True) as response:
            return await response.json()


def _metadata(memory: Memory) -> dict[str, Any]:
    # Each field costs Chroma a row, so empty ones are left out. An upsert keeps the fields that it
    # does not name, so those that can become empty again are always sent.
    fields = memory.model_dump(mode="json", exclude={"text"})
    always = ("embedder", "vector", "untrusted", "at")
    return {name: value for name, value in fields.items() if value or name in always}
