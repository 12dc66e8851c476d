"""One shelf's vectors, through Chroma's own client. Only the server imports this."""

import contextlib
import shutil
from pathlib import Path
from typing import Any

import chromadb
from chromadb.errors import NotFoundError

from recado_memory.vectors import packing

_AT_ONCE = 2000
# What is not yet in the graph's file is added again at each start, so few may wait for it.
_GRAPH = {"space": "cosine", "sync_threshold": 100}


def client_at(place: str) -> Any:
    """Open the Chroma server at a URL, or the embedded one in a folder."""
    settings = chromadb.Settings(anonymized_telemetry=False)
    if "://" in place:
        return chromadb.HttpClient(place, settings=settings)
    return chromadb.PersistentClient(place, settings)


class ShelfCollection:
    """An embedded collection has a folder to itself, so that removing that leaves no trace."""

    def __init__(self, place: str, name: str) -> None:
        self._name = name
        self._folder = None if "://" in place else Path(place, name)
        self._place = str(self._folder or place)
        self._client: Any = None
        self._files: set[tuple[str, int]] = set()

    def describe(self) -> dict[str, Any]:
        """Give the stamp and the size, after a search that shows the files to be readable."""
        collection = self._open()
        if len(sample := collection.get(limit=1, include=["embeddings"])["embeddings"]):
            collection.query(sample, n_results=1, include=[])
        return {**(collection.metadata or {}), "size": collection.count()}

    def mark(self, stamp: dict[str, Any]) -> None:
        self._open().modify(metadata=stamp)

    def digests(self, ids: list[str] | None) -> dict[str, str]:
        """Give the digest of the text that each vector was made from. None stands for all ids."""
        return {
            memory_id: fields["digest"]
            for page in self._pages(ids, "metadatas")
            for memory_id, fields in zip(page["ids"], page["metadatas"], strict=True)
        }

    def put(self, digests: dict[str, str], vectors: str) -> None:
        fields = [{"digest": digest} for digest in digests.values()]
        self._open().upsert(list(digests), packing.unpack(vectors, len(digests)), fields)

    def delete(self, ids: list[str]) -> None:
        for start in range(0, len(ids), _AT_ONCE):
            self._open().delete(ids[start : start + _AT_ONCE])

    def nearest(self, vector: str, count: int, embedder: str, breadth: int = 0) -> dict[str, Any]:
        """Give the stamp, and the cosines of the nearest vectors if that embedder made them."""
        collection, cosines = self._open(), {}
        if (stamp := collection.metadata or {}).get("embedder") == embedder:
            hits = collection.query(
                packing.unpack(vector, 1), n_results=max(count, breadth), include=["distances"]
            )
            nearest = zip(hits["ids"][0][:count], hits["distances"][0][:count], strict=True)
            cosines = {vector_id: 1 - distance for vector_id, distance in nearest}
        return {"stamp": stamp, "cosines": cosines}

    def rewrite(self, stamp: dict[str, Any]) -> None:
        """Write the collection anew, since a deleted vector stays in the files of the old one."""
        kept = list(self._pages(None, "embeddings", "metadatas"))
        self.drop()
        self.mark(stamp)
        for page in kept:
            self._open().add(page["ids"], page["embeddings"], page["metadatas"])

    def drop(self) -> None:
        if self._folder:
            self.close()
            with contextlib.suppress(FileNotFoundError):
                shutil.rmtree(self._folder)
        else:
            with contextlib.suppress(NotFoundError):
                self._connect().delete_collection(self._name)

    def _pages(self, ids: list[str] | None, *include: str) -> Any:
        collection = self._open()
        ids = collection.get(include=[])["ids"] if ids is None else ids
        for start in range(0, len(ids), _AT_ONCE):
            yield collection.get(ids[start : start + _AT_ONCE], include=list(include))

    def _open(self) -> Any:
        return self._connect().get_or_create_collection(
            self._name, configuration={"hnsw": _GRAPH}, embedding_function=None
        )

    def _connect(self) -> Any:
        # A client would go on writing to files that someone has removed.
        if self._client and not self._files <= self._list_files():
            self.close()
        if self._client is None:
            self._client = client_at(self._place)
            self._files = self._list_files()
        return self._client

    def _list_files(self) -> set[tuple[str, int]]:
        databases = self._folder.glob("*.sqlite3") if self._folder else ()
        return {(file.name, file.stat().st_ino) for file in databases}

    def close(self) -> None:
        if self._client:
            client, self._client = self._client, None
            client.close()
